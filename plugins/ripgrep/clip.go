package ripgrep

import (
	"bytes"
	"unicode/utf8"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/charset"
)

const (
	maxLineBytes = 500
	leadBytes    = 150 // of those, before the match
)

// clip returns the part of a line around the offset focus, as UTF-8 without its
// line end. cutBefore says that the line's start is missing already.
func clip(line []byte, focus int, cutBefore bool, mask func(string) string) (text string, clipped bool) {
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	start := max(0, min(focus-leadBytes, len(line)-maxLineBytes))
	end := min(len(line), start+maxLineBytes)
	for range utf8.UTFMax - 1 {
		if start > 0 && !utf8.RuneStart(line[start]) {
			start++
		}
		if end < len(line) && !utf8.RuneStart(line[end]) {
			end--
		}
	}
	text = decode(line[start:end])
	if start > 0 || cutBefore || end < len(line) {
		text = mask(text)
	}
	if start > 0 || cutBefore {
		text, clipped = plaintext.Ellipsis+text, true
	}
	if end < len(line) {
		text, clipped = text+plaintext.Ellipsis, true
	}
	return text, clipped
}

// decode makes read_file's guess for one line of a file that rg searched as bytes.
func decode(line []byte) string {
	var detector charset.Detector
	detector.Add(line)
	return charset.Printable(detector.Encoding(true).DecodePart(line))
}
