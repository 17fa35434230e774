// Package source reads source files, and converts between offsets in their text
// and the positions of the Language Server Protocol.
package source

import (
	"errors"
	"io/fs"
	"os"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/sdk"
)

// maxSize is the largest file that is read, in bytes.
const maxSize = 8 << 20

// Encoding is the unit in which a server counts along a line.
type Encoding string

// The encodings of the protocol. Any other value means UTF16, its default.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

func (e Encoding) units(r rune) int {
	switch e {
	case UTF8:
		return utf8.RuneLen(r)
	case UTF32:
		return 1
	}
	return utf16.RuneLen(r)
}

// Position is a place in a file. Both numbers start at zero.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// File is the text of a file at one moment.
type File struct {
	Path string
	// Text is in UTF-8, without a byte order mark, and its lines end in LF.
	Text string
	// ServerText is Text with a space of the same length for each character at which
	// only some servers end a line.
	ServerText string
	// Decoded says that ServerText differs from the bytes in more than CRLF, so that
	// a server which reads those by itself may count positions differently.
	Decoded bool

	lineStarts []int
}

// Read reads the text file at an absolute path.
func Read(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, sdk.Errorf(sdk.CodeNotFound, "%s does not exist", path)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%s is not a regular file; give one source file", path)
	case info.Size() > maxSize:
		return nil, sdk.Errorf(sdk.CodeTooLarge, "%s has %d bytes, and the limit for a language server is 8 MiB; search its text instead", path, info.Size())
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	encoding, isText := charset.Detect(data)
	if !isText {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%s is not a text file", path)
	}
	decoded := charset.Printable(encoding.Decode(data))
	if !strings.Contains(decoded, "\n") {
		decoded = strings.ReplaceAll(decoded, "\r", "\n") // its lines end with CR, as read_file shows them
	}
	file := New(path, strings.ReplaceAll(decoded, "\r\n", "\n"))
	file.Decoded = decoded != string(data) || file.ServerText != file.Text
	return file, nil
}

var doubtfulLineEnds = strings.NewReplacer("\r", " ", "\u2028", "\u2003", "\u2029", "\u2003")

// New returns a file with the given text.
func New(path, text string) *File {
	file := &File{Path: path, Text: text, ServerText: doubtfulLineEnds.Replace(text), lineStarts: []int{0}}
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		if strings.HasSuffix(line, "\n") {
			file.lineStarts = append(file.lineStarts, end)
		}
	}
	return file
}

// LineBounds returns the offsets of a line's start and of its line end. A line
// past the last one is empty, and at the end of the text.
func (f *File) LineBounds(line int) (start, end int) {
	line = max(line, 0)
	switch {
	case line >= len(f.lineStarts):
		return len(f.Text), len(f.Text)
	case line == len(f.lineStarts)-1:
		return f.lineStarts[line], len(f.Text)
	}
	return f.lineStarts[line], f.lineStarts[line+1] - 1
}

// Line returns the text of a line, without its line end.
func (f *File) Line(line int) string {
	start, end := f.LineBounds(line)
	return f.Text[start:end]
}

// Offset returns where a position is in Text. One past the end of its line is at that end.
func (f *File) Offset(position Position, encoding Encoding) int {
	start, end := f.LineBounds(position.Line)
	units := 0
	for i, r := range f.Text[start:end] {
		if units >= position.Character {
			return start + i
		}
		units += encoding.units(r)
	}
	return end
}

// Position returns the position of an offset in Text.
func (f *File) Position(offset int, encoding Encoding) Position {
	position := Position{Line: sort.SearchInts(f.lineStarts, offset+1) - 1}
	for _, r := range f.Text[f.lineStarts[position.Line]:offset] {
		position.Character += encoding.units(r)
	}
	return position
}
