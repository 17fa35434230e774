// Package charset tells how a file's text is encoded, and converts it to UTF-8
// and back without losing a byte.
package charset

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Encoding is the way in which one file holds its text.
type Encoding struct {
	// Name is such as "utf-8" or "windows-1252". [Lookup] accepts it.
	Name string
	// BOM says that the file starts with a byte order mark.
	BOM bool
	// Guessed says that the bytes would fit other encodings as well.
	Guessed bool

	codec codec
}

// codec converts between the bytes of a file and text. Bytes that stand for no
// character become bytes that are not valid UTF-8, so that no text from a caller
// matches them, and encode turns those back into what they were.
type codec interface {
	decode(raw []byte) string
	// encode appends to out. It stops at a character that it cannot hold.
	encode(out []byte, text string) (_ []byte, rest string)
	// whole returns the length of raw without a character that its end cuts.
	whole(raw []byte) int
}

// UTF8 returns the encoding of new files.
func UTF8() Encoding { return Encoding{Name: "utf-8", codec: utf8Codec{}} }

// UnfitError is returned for a character that an encoding cannot hold.
type UnfitError struct {
	Encoding string
	Char     rune
}

func (e *UnfitError) Error() string { return fmt.Sprintf("%s cannot hold %#U", e.Encoding, e.Char) }

// Mark returns the bytes that come before the file's text.
func (e Encoding) Mark() []byte {
	if !e.BOM {
		return nil
	}
	return e.Char('\uFEFF')
}

// Char returns the bytes of one character, or nothing if the encoding lacks it.
func (e Encoding) Char(r rune) []byte {
	raw, _ := e.codec.encode(nil, string(r))
	return raw
}

// Decode returns the text of a whole file. Pass it through [Printable] to show it.
func (e Encoding) Decode(file []byte) string { return e.DecodePart(bytes.TrimPrefix(file, e.Mark())) }

// DecodePart is like [Encoding.Decode], for bytes from within a file.
func (e Encoding) DecodePart(raw []byte) string { return e.codec.decode(raw) }

// Encode returns the whole file that holds a text. The error is an [*UnfitError].
func (e Encoding) Encode(text string) ([]byte, error) {
	file, rest := e.codec.encode(append(make([]byte, 0, len(text)+4), e.Mark()...), text)
	if rest != "" {
		char, _ := utf8.DecodeRuneInString(rest)
		return nil, &UnfitError{Encoding: e.Name, Char: char}
	}
	return file, nil
}

// Whole returns the length of raw without a character that its end cuts.
func (e Encoding) Whole(raw []byte) int { return e.codec.whole(raw) }

// Printable replaces what stands for undecodable bytes with U+FFFD.
func Printable(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
