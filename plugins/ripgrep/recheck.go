package ripgrep

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
)

const (
	// maxDecodedBytes is the size of the largest file whose encoding is detected.
	maxDecodedBytes = 64 << 20
	// filesPerRun keeps a command line within what Windows takes.
	filesPerRun = 100
)

// isDoubtful reports whether a hit may be false, or its file misread by rg.
func (r *runner) isDoubtful(h hit) bool {
	w := r.query.widened
	switch {
	case r.query.exactArgs == nil:
		return false
	case w.loose:
		return true
	case h.line == 0: // only the file is known
		return w.nonASCII || w.lineEnds || mayEndLinesWithCR(r.scope.onDisk(h.file))
	}
	// To rg, a file whose lines end with CR is one line.
	return w.nonASCII && h.nonASCII || h.hasCR && (w.lineEnds || h.line == 1 && mayEndLinesWithCR(r.scope.onDisk(h.file)))
}

// recheck searches readable files for the caller's own pattern, each in its encoding.
// A text that rg cannot decode is piped to it, so that no copy reaches the disk.
func (r *runner) recheck(ctx context.Context, files []string) error {
	byEncoding := map[string][]string{}
	for _, file := range files {
		if err := r.expired(ctx); err != nil || r.truncated {
			return err
		}
		encoding, text := decodeFile(r.scope.onDisk(file))
		if encoding == binary {
			if err := r.searchExactly(ctx, nil, "--", here+file); err != nil {
				return err
			}
		} else if encoding != piped {
			byEncoding[encoding] = append(byEncoding[encoding], here+file)
		} else if err := r.searchExactly(ctx, &pipedFile{name: file, text: text}, "--text", "-"); err != nil {
			return err
		}
	}
	for encoding, paths := range byEncoding {
		for chunk := range slices.Chunk(paths, filesPerRun) {
			if err := r.searchExactly(ctx, nil, append([]string{"--encoding=" + encoding, "--"}, chunk...)...); err != nil {
				return err
			}
		}
	}
	return nil
}

// pipedFile is a file whose text rg reads from its standard input.
type pipedFile struct{ name, text string }

func (r *runner) searchExactly(ctx context.Context, input *pipedFile, args ...string) error {
	return r.rg(ctx, slices.Concat(r.query.args, r.query.exactArgs, args), input, func(h hit) error {
		r.keep(h)
		return nil
	})
}

// What decodeFile returns in place of an encoding that rg knows.
const (
	piped = "piped"
	// binary files get a run each, since rg's notice of one has no clear end.
	binary = "binary"
)

// decodeFile returns the --encoding with which rg reads a file as read_file does, or
// else the file's text. A file that cannot be read is left to rg, which reports it.
func decodeFile(path string) (encoding, text string) {
	file, info, err := folder.OpenFile(path)
	if err != nil {
		return binary, ""
	}
	defer file.Close()
	if info.Size > maxDecodedBytes {
		return binary, ""
	}
	data := make([]byte, info.Size)
	_, err = io.ReadFull(file, data)
	detected, isText := charset.Detect(data)
	narrow := isText && len(detected.Char('\n')) == 1
	switch {
	case err != nil || !isText || narrow && bytes.IndexByte(data, 0) >= 0:
		return binary, ""
	case narrow && !endsLinesWithCR(data) && detected.Name == charset.UTF8().Name:
		return "auto", ""
	case narrow && !endsLinesWithCR(data):
		return detected.Name, ""
	}
	text = charset.Printable(detected.Decode(data))
	if endsLinesWithCR([]byte(text)) {
		// The CR stays, for a pattern that names it.
		text = strings.ReplaceAll(text, "\r", "\r\n")
	}
	return piped, text
}

// mayEndLinesWithCR rules out most files by their start, at little cost.
func mayEndLinesWithCR(path string) bool {
	file, _, err := folder.OpenFile(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, charset.SampleSize)
	n, _ := file.Read(head)
	return endsLinesWithCR(head[:n])
}

func endsLinesWithCR(text []byte) bool {
	return bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') >= 0
}
