package ripgrep

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	maxLineBytes = 500
	leadBytes    = 150 // of those, before the match
	ellipsis     = "…"
)

// clip returns the part of a line around the offset focus, as UTF-8 without its
// line end. cutBefore says that the line's start is missing already.
func clip(line []byte, focus int, cutBefore bool) (text string, clipped bool) {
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
	if start > 0 || cutBefore {
		text, clipped = ellipsis+text, true
	}
	if end < len(line) {
		text, clipped = text+ellipsis, true
	}
	return text, clipped
}

// decode makes the guess that read_file makes: text that is not UTF-8 is
// Windows-1252, unless it shows itself to be UTF-8 with a stray byte.
func decode(text []byte) string {
	if utf8.Valid(text) {
		return string(text)
	}
	if bytes.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }) {
		return strings.ToValidUTF8(string(text), string(utf8.RuneError))
	}
	var b strings.Builder
	for _, c := range text {
		b.WriteRune(charmap.Windows1252.DecodeByte(c))
	}
	return b.String()
}
