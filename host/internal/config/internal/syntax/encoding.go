package syntax

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Encoding is how a file's text is stored. The zero value is plain UTF-8.
type Encoding struct {
	bom   string
	utf16 encoding.Encoding
}

// Decode returns src as UTF-8 without a BOM, its line ends untouched, and the
// encoding that turns that text back into src. Bytes that are not UTF-8 are
// kept: they do no harm in a comment, and the parser refuses them elsewhere.
func Decode(src []byte) ([]byte, Encoding, error) {
	enc := detect(src)
	text := src[len(enc.bom):]
	if enc.utf16 != nil {
		var err error
		text, err = enc.utf16.NewDecoder().Bytes(text)
		if err != nil {
			return nil, enc, err
		}
		// The decoder puts U+FFFD for what it cannot read, and says nothing.
		if back, err := enc.Encode(text); err != nil || !bytes.Equal(back, src) {
			return nil, enc, errors.New("the text is damaged or incomplete UTF-16")
		}
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, enc, errors.New("it has NUL bytes, so it is neither UTF-8 nor UTF-16 text")
	}
	return text, enc, nil
}

// detect relies on HCL starting with an ASCII character, which in UTF-16 has a zero byte.
func detect(src []byte) Encoding {
	little := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	big := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, enc := range []Encoding{{"\xef\xbb\xbf", nil}, {"\xff\xfe", little}, {"\xfe\xff", big}} {
		if bytes.HasPrefix(src, []byte(enc.bom)) {
			return enc
		}
	}
	switch {
	case len(src) > 1 && src[0] != 0 && src[1] == 0:
		return Encoding{utf16: little}
	case len(src) > 1 && src[0] == 0 && src[1] != 0:
		return Encoding{utf16: big}
	}
	return Encoding{}
}

// Encode is the reverse of [Decode].
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e.utf16 != nil {
		var err error
		text, err = e.utf16.NewEncoder().Bytes(text)
		if err != nil {
			return nil, err
		}
	}
	return append([]byte(e.bom), text...), nil
}

// Text returns src as UTF-8 with LF line ends.
func Text(src []byte) ([]byte, error) {
	text, _, err := Decode(src)
	return LF(text), err
}

// LF turns CRLF and CR into LF. HCL would keep the CR in a heredoc, and would
// let a comment that ends in a lone CR swallow the lines after it.
func LF(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}
