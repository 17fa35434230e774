// Package transcript turns what a command prints into text for a model: valid
// UTF-8, without terminal control, and within a budget.
package transcript

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	escape = 0x1b
	bell   = 0x07
	// controls are the bytes that a terminal acts on in ways that Clean follows.
	controls = "\x1b\r\b\a"
)

// Clean returns output as valid UTF-8, without escape sequences, and with only
// the last drawing of a line that was redrawn. CRLF stays as it is.
func Clean(raw []byte) string {
	if !utf8.Valid(raw) {
		raw = bytes.ToValidUTF8(raw, []byte("\uFFFD"))
	}
	if !hasControls(raw) {
		return string(raw)
	}
	s := screen{lines: make([]line, 1)}
	for len(raw) > 0 {
		n := bytes.IndexAny(raw, controls+"\n")
		if n < 0 {
			n = len(raw)
		}
		if n > 0 {
			s.print(raw[:n])
		} else {
			n = s.control(raw)
		}
		raw = raw[n:]
	}
	return s.String()
}

// hasControls is several times faster than bytes.ContainsAny on long plain text.
func hasControls(raw []byte) bool {
	for i := range len(controls) {
		if bytes.IndexByte(raw, controls[i]) >= 0 {
			return true
		}
	}
	return false
}

// screen follows a terminal's cursor from line to line, but knows no columns:
// the cursor is at the end of its line, or else at the start, where printing
// replaces the line.
type screen struct {
	lines   []line
	row     int
	atStart bool
	// returned says that the last thing printed was a carriage return.
	returned bool
}

type line struct {
	text   []byte
	ending string
}

func (s *screen) print(text []byte) {
	if l := &s.lines[s.row]; s.atStart || len(l.text) == 0 {
		l.text = text[:len(text):len(text)] // shared with the input until more is added
	} else {
		l.text = append(l.text, text...)
	}
	s.atStart, s.returned = false, false
}

// control acts on the control at the start of raw, and returns its length.
func (s *screen) control(raw []byte) int {
	switch l := &s.lines[s.row]; raw[0] {
	case '\n':
		if l.ending = "\n"; s.returned {
			l.ending = "\r\n"
		}
		if s.row == len(s.lines)-1 {
			s.lines = append(s.lines, line{})
		}
		s.moveTo(s.row + 1)
	case '\r':
		s.atStart, s.returned = true, true
	case '\b':
		if _, size := utf8.DecodeLastRune(l.text); !s.atStart {
			s.backspace(size)
		}
	case escape:
		n := sequenceLength(raw)
		if n > 2 && n <= len(raw) && raw[1] == '[' {
			s.command(raw[n-1], raw[2:n-1])
		}
		return min(n, len(raw))
	}
	return 1
}

func (s *screen) backspace(size int) {
	l := &s.lines[s.row]
	if len(l.text) == cap(l.text) {
		// It may be shared with the input, which the next print would overwrite.
		l.text = append(make([]byte, 0, 2*len(l.text)), l.text...)
	}
	l.text = l.text[:len(l.text)-size]
}

// command acts on the control sequences with which programs redraw lines.
func (s *screen) command(final byte, parameters []byte) {
	const limit = 1 << 20
	n := 0
	for _, digit := range parameters {
		if digit < '0' || digit > '9' {
			return
		}
		n = min(10*n+int(digit-'0'), limit)
	}
	switch final {
	case 'A', 'F': // up
		s.moveTo(max(s.row-max(n, 1), 0))
	case 'B', 'E': // down
		s.moveTo(min(s.row+max(n, 1), len(s.lines)-1))
	case 'G': // to a column
		s.atStart = s.atStart || n <= 1
	case 'D': // left
		s.atStart = s.atStart || max(n, 1) >= len(s.lines[s.row].text)
	case 'K': // erase in the line
		if s.atStart && n == 0 || !s.atStart && n == 1 || n == 2 {
			s.lines[s.row].text = nil
		}
	case 'J': // erase below; clearing the whole screen would lose what was said before
		if n == 0 {
			s.lines = s.lines[:s.row+1]
			s.lines[s.row].ending = ""
			s.command('K', nil)
		}
	}
}

func (s *screen) moveTo(row int) { s.row, s.atStart, s.returned = row, true, false }

func (s *screen) String() string {
	var b strings.Builder
	for _, l := range s.lines {
		b.Write(l.text)
		b.WriteString(l.ending)
	}
	return b.String()
}

// sequenceLength returns the length of the escape sequence at the start of raw,
// or more than len(raw) if it has not ended there. A malformed one ends before
// the byte that does not belong.
func sequenceLength(raw []byte) int {
	if len(raw) < 2 {
		return 2
	}
	n, lastInner := 1, byte(0x2f)
	switch raw[1] {
	case ']', 'P', 'X', '^', '_':
		// A string that is never terminated must not swallow the rest of the output.
		end := bytes.IndexAny(raw[2:], "\a\x1b\n")
		if end < 0 {
			return len(raw) + 1
		} else if raw[2+end] == bell {
			return 3 + end
		}
		return 2 + end // the usual terminator is a sequence of its own
	case '[':
		n, lastInner = 2, 0x3f
	}
	for n < len(raw) && raw[n] >= 0x20 && raw[n] <= lastInner {
		n++
	}
	if n == len(raw) || raw[n] > lastInner && raw[n] < 0x7f {
		return n + 1
	}
	return n
}

// Complete returns how much of raw comes before a character or an escape
// sequence that is cut off at its end.
func Complete(raw []byte) int {
	if at := bytes.LastIndexByte(raw, escape); at >= 0 && sequenceLength(raw[at:]) > len(raw)-at {
		raw = raw[:at]
	}
	for at := len(raw) - 1; at >= max(0, len(raw)-utf8.UTFMax); at-- {
		if utf8.RuneStart(raw[at]) {
			if !utf8.FullRune(raw[at:]) {
				return at
			}
			break
		}
	}
	return len(raw)
}
