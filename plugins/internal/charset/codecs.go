package charset

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"
)

// An undecodable byte is carried through text as 0xFF and two continuation bytes
// with a nibble each. The decoders of x/text put U+FFFD there, which loses it.
const escape = 0xFF

func writeEscaped(text *strings.Builder, raw []byte) {
	for _, b := range raw {
		text.Write([]byte{escape, 0x80 | b>>4, 0x80 | b&0xF})
	}
}

// encodeRunes encodes text with put, and gives escaped bytes back as they were.
func encodeRunes(out []byte, text string, put func([]byte, rune) ([]byte, bool)) (_ []byte, rest string) {
	for text != "" {
		if text[0] == escape && len(text) >= 3 {
			out, text = append(out, text[1]<<4|text[2]&0xF), text[3:]
			continue
		}
		r, size := utf8.DecodeRuneInString(text)
		more, ok := put(out, r)
		if !ok {
			break
		}
		out, text = more, text[size:]
	}
	return out, text
}

type utf8Codec struct{}

func (utf8Codec) decode(raw []byte) string { return string(raw) }

func (utf8Codec) encode(out []byte, text string) ([]byte, string) { return append(out, text...), "" }

func (utf8Codec) whole(raw []byte) int {
	for i := len(raw) - 1; i >= max(0, len(raw)-utf8.UTFMax+1); i-- {
		if !utf8.FullRune(raw[i:]) {
			return i
		}
	}
	return len(raw)
}

// wideCodec is UTF-16 or UTF-32.
type wideCodec struct {
	width int
	order interface {
		binary.ByteOrder
		binary.AppendByteOrder
	}
}

// next returns the first character, or an invalid rune for the bytes to skip.
func (c wideCodec) next(raw []byte) (r rune, size int) {
	switch {
	case len(raw) < c.width:
		return -1, len(raw)
	case c.width == 4:
		return rune(c.order.Uint32(raw)), 4
	}
	r = rune(c.order.Uint16(raw))
	if utf16.IsSurrogate(r) && len(raw) >= 4 {
		if pair := utf16.DecodeRune(r, rune(c.order.Uint16(raw[2:]))); pair != utf8.RuneError {
			return pair, 4
		}
	}
	return r, 2
}

func (c wideCodec) decode(raw []byte) string {
	var text strings.Builder
	text.Grow(len(raw) / c.width)
	for len(raw) > 0 {
		r, size := c.next(raw)
		if utf8.ValidRune(r) {
			text.WriteRune(r)
		} else {
			writeEscaped(&text, raw[:size])
		}
		raw = raw[size:]
	}
	return text.String()
}

func (c wideCodec) encode(out []byte, text string) ([]byte, string) {
	return encodeRunes(out, text, func(out []byte, r rune) ([]byte, bool) {
		if c.width == 4 {
			return c.order.AppendUint32(out, uint32(r)), true
		}
		if utf16.RuneLen(r) == 2 {
			high, low := utf16.EncodeRune(r)
			out, r = c.order.AppendUint16(out, uint16(high)), low
		}
		return c.order.AppendUint16(out, uint16(r)), true
	})
}

func (c wideCodec) whole(raw []byte) int {
	n := len(raw) - len(raw)%c.width
	if c.width == 2 && n > 0 && c.order.Uint16(raw[n-2:])&0xFC00 == 0xD800 { // the first half of a pair
		return n - 2
	}
	return n
}

// byteCodec is an encoding with one byte for each character.
type byteCodec struct{ table *charmap.Charmap }

func (c byteCodec) decode(raw []byte) string {
	var text strings.Builder
	text.Grow(len(raw))
	for i, b := range raw {
		if r := c.table.DecodeByte(b); r != utf8.RuneError {
			text.WriteRune(r)
		} else {
			writeEscaped(&text, raw[i:i+1])
		}
	}
	return text.String()
}

func (c byteCodec) encode(out []byte, text string) ([]byte, string) {
	return encodeRunes(out, text, func(out []byte, r rune) ([]byte, bool) {
		if r < utf8.RuneSelf {
			return append(out, byte(r)), true
		}
		b, ok := c.table.EncodeRune(r)
		return append(out, b), ok
	})
}

func (byteCodec) whole(raw []byte) int { return len(raw) }

// multibyteCodec is an East Asian encoding. It alone can lose bytes: invalid ones,
// and those of a character that has two spellings.
type multibyteCodec struct{ encoding encoding.Encoding }

func (c multibyteCodec) decode(raw []byte) string {
	text, _ := c.encoding.NewDecoder().Bytes(raw) // these decoders replace, and never fail
	return string(text)
}

func (c multibyteCodec) encode(out []byte, text string) ([]byte, string) {
	out, n, _ := transform.Append(c.encoding.NewEncoder(), out, []byte(text))
	return out, text[n:]
}

// whole decodes from the start, since the second byte of a character can look like a first.
func (c multibyteCodec) whole(raw []byte) int {
	decoder, scratch, done := c.encoding.NewDecoder(), make([]byte, 4096), 0
	for {
		_, n, err := decoder.Transform(scratch, raw[done:], false)
		done += n
		if !errors.Is(err, transform.ErrShortDst) {
			return done
		}
	}
}
