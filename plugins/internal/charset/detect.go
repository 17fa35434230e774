package charset

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// SampleSize is how much of a file decides whether it is text.
const SampleSize = 8 << 10

// Detect returns the encoding of a whole file, or false if it is not text.
func Detect(file []byte) (Encoding, bool) {
	d, ok := NewDetector(file)
	d.Add(file)
	return d.Encoding(true), ok
}

// Detector tells the encoding of a file that is seen in pieces.
type Detector struct {
	fromHead Encoding // by the start of the file alone
	// valid counts the multi-byte characters of UTF-8, and invalid the bytes that are not UTF-8.
	valid, invalid int
	pending        []byte // a character that the end of the last piece cut
}

// NewDetector looks at the start of a file, and returns false if it is not text.
func NewDetector(head []byte) (Detector, bool) {
	head = head[:min(len(head), SampleSize)]
	if e, ok := detectBOM(head); ok {
		// The mark outweighs a NUL, with which some Windows programs end a text.
		return Detector{fromHead: e}, !isFullOfControls([]byte(e.Decode(head)))
	}
	if !isBinary(head) {
		return Detector{}, true
	}
	for _, e := range []Encoding{wide(4, false), wide(4, true), wide(2, false), wide(2, true)} {
		if isPlausible(e.Decode(head[:e.Whole(head)])) {
			e.Guessed = true
			return Detector{fromHead: e}, true
		}
	}
	return Detector{}, false
}

// Add takes the next piece of the file, beginning with its start.
func (d *Detector) Add(piece []byte) {
	if d.fromHead.codec != nil {
		return
	}
	for len(d.pending) > 0 && len(piece) > 0 {
		d.pending, piece = d.count(append(d.pending, piece[0])), piece[1:]
	}
	d.pending = append(d.pending, d.count(piece)...)
}

// Skip says that the next piece does not follow the last.
func (d *Detector) Skip() { d.pending = nil }

func (d *Detector) count(piece []byte) (pending []byte) {
	n := utf8Codec{}.whole(piece)
	piece, pending = piece[:n], piece[n:]
	for len(piece) > 0 {
		if len(piece) >= 8 && binary.LittleEndian.Uint64(piece)&0x8080808080808080 == 0 {
			piece = piece[8:] // all ASCII
			continue
		}
		r, size := utf8.DecodeRune(piece)
		if size > 1 {
			d.valid++
		} else if r == utf8.RuneError {
			d.invalid++
		}
		piece = piece[size:]
	}
	return pending
}

// Encoding returns the best guess so far. With atEnd, the last piece ended the file.
func (d *Detector) Encoding(atEnd bool) Encoding {
	if d.fromHead.codec != nil {
		return d.fromHead
	}
	invalid := d.invalid
	if atEnd {
		invalid += len(d.pending)
	}
	// Legacy text forms a valid sequence only by rare accident, so one such
	// sequence outweighs many stray bytes.
	e := UTF8()
	if invalid > 16*d.valid {
		e = Encoding{Name: "windows-1252", codec: byteCodec{charmap.Windows1252}}
	}
	e.Guessed = invalid > 0
	return e
}

// MostlyUTF8 reports whether a file has no more stray bytes than valid multi-byte
// characters. Text in another encoding forms those only by accident.
func MostlyUTF8(file []byte) bool {
	var d Detector
	d.Add(file)
	return d.invalid+len(d.pending) <= d.valid
}

func detectBOM(head []byte) (e Encoding, ok bool) {
	start := string(head[:min(len(head), 4)])
	switch {
	case strings.HasPrefix(start, "\xEF\xBB\xBF"):
		e = UTF8()
	case start == "\xFF\xFE\x00\x00":
		e = wide(4, false)
	case start == "\x00\x00\xFE\xFF":
		e = wide(4, true)
	case strings.HasPrefix(start, "\xFF\xFE"):
		e = wide(2, false)
	case strings.HasPrefix(start, "\xFE\xFF"):
		e = wide(2, true)
	default:
		return e, false
	}
	e.BOM = true
	return e, true
}

func isBinary(sample []byte) bool { return bytes.IndexByte(sample, 0) >= 0 || isFullOfControls(sample) }

// isFullOfControls reports whether a sample has too many control characters for
// text. Valid UTF-8 may have more, since some formats separate fields with them.
func isFullOfControls(sample []byte) bool {
	controls := 0
	for _, b := range sample {
		if b < ' ' && isControl(rune(b)) {
			controls++
		}
	}
	if controls < 2 {
		return false
	}
	return 2*controls >= len(sample) || 20*controls > len(sample) && !utf8.Valid(sample[:utf8Codec{}.whole(sample)])
}

// isControl leaves out white space, and what terminals' logs are full of.
func isControl(r rune) bool { return r < '\a' || r > '\r' && r < ' ' && r != '\x1b' }

// isPlausible reports whether a decoding is clean and mostly ASCII. Nearly any
// bytes decode as UTF-16, but then to characters from all over Unicode.
func isPlausible(text string) bool {
	ascii, all := 0, 0
	for _, r := range text {
		if r == utf8.RuneError || isControl(r) {
			return false
		}
		all++
		if r < utf8.RuneSelf {
			ascii++
		}
	}
	return ascii >= 2 && 2*ascii > all
}

// ImageType returns the media type of a PNG, JPEG, GIF or WebP file, or "".
func ImageType(head []byte) string {
	start := string(head[:min(len(head), 12)])
	switch {
	case strings.HasPrefix(start, "\x89PNG\r\n\x1a\n"):
		return "image/png"
	case strings.HasPrefix(start, "\xFF\xD8\xFF"):
		return "image/jpeg"
	// The others' signatures are letters, with which a text may start too.
	case (strings.HasPrefix(start, "GIF87a") || strings.HasPrefix(start, "GIF89a")) && isBinary(head):
		return "image/gif"
	case strings.HasPrefix(start, "RIFF") && strings.HasSuffix(start, "WEBP") && isBinary(head):
		return "image/webp"
	}
	return ""
}
