// Package lines reads a range of lines from a file of any size, in constant memory.
package lines

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/errand/errand/plugins/internal/charset"
)

// MaxBytes is how much of a file is read at once, and so bounds a page.
const MaxBytes = 256 << 10

// ErrBadByteOffset means that a byte offset is past its line's end or off a character.
var ErrBadByteOffset = errors.New("byte_offset is not within that line")

// buffers keeps a small read from allocating and clearing a large buffer. One
// byte more than a page shows whether anything follows the page.
var buffers = sync.Pool{New: func() any { return new([MaxBytes + 1]byte) }}

// Position is a place in a file.
type Position struct {
	// Line counts from 1.
	Line int64
	// Byte is how many bytes of that line, as the file holds them, come before the place.
	Byte int64
}

// Page is a range of a file's text.
type Page struct {
	// Text is valid UTF-8, with the file's own line ends.
	Text string
	// Next is where to go on. It is the zero Position at the end of the file.
	Next Position
	// Replaced says that Text has U+FFFD in place of undecodable bytes.
	Replaced bool
	// Lines is how many lines the file has, if Beyond.
	Lines int64
	// Beyond says that the file ends before the range starts.
	Beyond bool
}

// Page returns up to limit lines and maxBytes, which is from 64 to [MaxBytes]. It
// cuts a line only if that line alone is too long. It may revise the file's Encoding.
func (f *File) Page(ctx context.Context, from Position, limit int64, maxBytes int) (Page, error) {
	start, passed, err := f.seek(ctx, from.Line-1)
	if err != nil {
		return Page{}, err
	}
	if passed < from.Line-1 {
		return Page{Beyond: true, Lines: passed}, nil
	}
	if err := f.checkWithinLine(ctx, start, from.Byte); err != nil {
		return Page{}, err
	}
	raw, err := f.readAt(start + from.Byte)
	if err != nil {
		return Page{}, err
	}
	if len(raw) == 0 && from.Byte == 0 && from.Line > 1 {
		return Page{Beyond: true, Lines: passed}, nil
	}
	if f.detector != nil && start+from.Byte > 0 {
		f.detector.Skip()
		f.detector.Add(raw)
		f.Encoding = f.detector.Encoding(len(raw) <= MaxBytes)
	}

	// Text can be larger than the bytes it comes from, by a factor known only afterward.
	for budget := maxBytes; ; {
		size, next := f.cut(raw, budget, from, limit)
		text := f.Encoding.DecodePart(raw[:size])
		page := Page{Text: text, Next: next, Replaced: !utf8.ValidString(text)}
		if page.Replaced {
			page.Text = charset.Printable(text)
		}
		if len(page.Text) <= maxBytes {
			return page, nil
		}
		budget = int(int64(size) * int64(maxBytes) / int64(len(page.Text)) * 31 / 32)
	}
}

// cut returns how many bytes of raw make the page, and what follows them.
func (f *File) cut(raw []byte, budget int, from Position, limit int64) (size int, next Position) {
	size, count := f.skipLines(raw[:min(len(raw), budget)], limit)
	switch {
	case size == len(raw), count < limit && len(raw) <= budget:
		return len(raw), Position{}
	case count > 0:
		return size, Position{Line: from.Line + count}
	}
	size = f.Encoding.Whole(raw[:budget])
	return size, Position{Line: from.Line, Byte: from.Byte + int64(size)}
}

// seek returns the offset after n lines, or how many there are if that is fewer.
func (f *File) seek(ctx context.Context, n int64) (offset, passed int64, err error) {
	offset = int64(len(f.Encoding.Mark()))
	for open := false; passed < n; {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		chunk, err := f.readAt(offset)
		if err != nil {
			return 0, 0, err
		}
		if len(chunk) == 0 {
			if open { // the last line has no end
				passed++
			}
			break
		}
		chunk = chunk[:min(len(chunk), MaxBytes)]
		size, count := f.skipLines(chunk, n-passed)
		passed += count
		if passed < n {
			open, size = size < len(chunk), len(chunk)
		}
		offset += int64(size)
	}
	return offset, passed, nil
}

// checkWithinLine fails unless the line at offset has at least n bytes before its end.
func (f *File) checkWithinLine(ctx context.Context, offset, n int64) error {
	if n%int64(len(f.newline)) != 0 {
		return ErrBadByteOffset
	}
	for n > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk, err := f.readAt(offset)
		if err != nil {
			return err
		}
		chunk = chunk[:min(int64(len(chunk)), MaxBytes, n)]
		if _, ends := f.skipLines(chunk, 1); ends > 0 || len(chunk) == 0 {
			return ErrBadByteOffset
		}
		offset, n = offset+int64(len(chunk)), n-int64(len(chunk))
	}
	return nil
}

// skipLines goes over up to n line ends, and returns the offset after the last of them.
func (f *File) skipLines(chunk []byte, n int64) (size int, count int64) {
	width := len(f.newline)
	if width == 1 {
		// Counting is many times faster than finding each.
		count = int64(bytes.Count(chunk, f.newline))
		if count <= n {
			return bytes.LastIndexByte(chunk, f.newline[0]) + 1, count
		}
		count = 0
	}
	for at := 0; count < n; {
		i := bytes.Index(chunk[at:], f.newline)
		if i < 0 {
			break
		}
		at += i
		if at%width != 0 { // the halves of two other characters
			at++
			continue
		}
		at += width
		size, count = at, count+1
	}
	return size, count
}

// readAt returns the bytes from an offset on, up to one more than [MaxBytes]. They
// are valid until the next call.
func (f *File) readAt(offset int64) ([]byte, error) {
	if f.whole != nil {
		return f.whole[min(offset, int64(len(f.whole))):], nil
	}
	n, err := f.source.ReadAt(f.buffer[:], offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return f.buffer[:n], err
}

// endsLinesWithCR reports whether a file that starts with head has CR and no LF.
func endsLinesWithCR(e charset.Encoding, head []byte) bool {
	if bytes.IndexByte(head, '\r') < 0 || len(e.Char('\n')) == 1 && bytes.IndexByte(head, '\n') >= 0 {
		return false
	}
	text := e.Decode(head)
	if len(head) > MaxBytes {
		text = strings.TrimSuffix(text, "\r") // an LF may follow
	}
	return strings.Contains(text, "\r") && !strings.Contains(text, "\n")
}
