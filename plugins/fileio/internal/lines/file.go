package lines

import (
	"context"
	"errors"
	"io"

	"github.com/errand/errand/plugins/internal/charset"
)

// ErrBinary means that a file does not hold text.
var ErrBinary = errors.New("it is a binary file")

// ErrImage means that a file is a picture.
var ErrImage = errors.New("it is an image")

// Options say how to read a file.
type Options struct {
	// Encoding is the one that the caller names, or nil to detect it.
	Encoding *charset.Encoding
	// Size is the size that the file claims. Those under /proc claim none.
	Size int64
	// ScanLimit is the size up to which the whole file is scanned for its
	// encoding. Of a larger one, only the start and the page that is read count.
	ScanLimit int64
	// Digest is given all that is scanned.
	Digest io.Writer
}

// File is a text file that is ready to be read by line.
type File struct {
	Encoding charset.Encoding
	// Scanned says that [Options.Digest] was given the whole file.
	Scanned bool
	// CR says that lines end with a carriage return alone.
	CR bool

	source   io.ReaderAt
	buffer   *[MaxBytes + 1]byte
	whole    []byte // all of a file that fits in the buffer
	newline  []byte
	detector *charset.Detector // set if the encoding rests on a part of the file
}

// Open finds out how a file holds its text.
func Open(ctx context.Context, source io.ReaderAt, opts Options) (*File, error) {
	f := &File{source: source, buffer: buffers.Get().(*[MaxBytes + 1]byte)}
	if err := f.examine(ctx, opts); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close releases the file's buffer. It does not close the source.
func (f *File) Close() { buffers.Put(f.buffer) }

func (f *File) examine(ctx context.Context, opts Options) error {
	head, err := f.readAt(0)
	if err != nil {
		return err
	}
	if len(head) <= MaxBytes {
		f.whole = head
	}
	detector, isText := charset.NewDetector(head)
	if opts.Encoding != nil {
		f.Encoding = opts.Encoding.Of(head)
	} else if charset.ImageType(head) != "" {
		return ErrImage
	} else if !isText {
		return ErrBinary
	} else {
		// The scan may still change this, but only to an encoding with the same line ends.
		f.Encoding = detector.Encoding(false)
	}
	f.newline = f.Encoding.Char('\n')
	f.CR = endsLinesWithCR(f.Encoding, head)
	if f.CR {
		f.newline = f.Encoding.Char('\r')
	}

	if err := f.scan(ctx, head, &detector, opts); err != nil {
		return err
	}
	if opts.Encoding == nil {
		f.Encoding = detector.Encoding(f.Scanned)
		if !f.Scanned {
			f.detector = &detector
		}
	}
	return nil
}

func (f *File) scan(ctx context.Context, chunk []byte, detector *charset.Detector, opts Options) (err error) {
	for offset := int64(0); ctx.Err() == nil; {
		detector.Add(chunk)
		offset += int64(len(chunk))
		if max(offset, opts.Size) > opts.ScanLimit {
			return nil
		}
		if _, err := opts.Digest.Write(chunk); err != nil {
			return err
		}
		f.Scanned = len(chunk) <= MaxBytes
		if f.Scanned {
			return nil
		}
		chunk, err = f.readAt(offset)
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
