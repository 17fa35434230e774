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

// Clean returns output as valid UTF-8 without escape sequences. Text is dropped
// only where the program erased it with a backspace or an escape sequence, or
// where a progress display replaced it. Any other carriage return is data, and
// stays with the text before it.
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

// screen follows a terminal's cursor from line to line, but knows no columns.
type screen struct {
	lines []line
	row   int
	// overwrite says that the cursor was moved to the start of its line, so that
	// printing replaces the line.
	overwrite bool
	// lastSequence is the final byte of the control sequence just read, or zero.
	lastSequence byte
}

type line struct {
	text []byte
	// afterReturn is the offset in text that follows its last carriage return.
	afterReturn int
	ended       bool
}

func (l *line) erase() { l.text, l.afterReturn = l.text[:0], 0 }

func (s *screen) print(text []byte) {
	l := &s.lines[s.row]
	if s.overwrite {
		l.erase()
	}
	l.text = append(l.text, text...)
	s.overwrite, s.lastSequence = false, 0
}

// control acts on the control at the start of raw, and returns its length.
func (s *screen) control(raw []byte) int {
	l := &s.lines[s.row]
	switch raw[0] {
	case '\n':
		l.ended = true
		if s.row == len(s.lines)-1 {
			s.lines = append(s.lines, line{})
		}
		s.row++
		s.overwrite = len(s.lines[s.row].text) > 0
	case '\r':
		// A line editor returns to the start of an empty line after it changes a mode.
		positioning := s.overwrite || len(l.text) == 0 && s.lastSequence != 0 && s.lastSequence != 'm'
		if !positioning {
			l.text = append(l.text, '\r')
			l.afterReturn = len(l.text)
		}
	case '\b':
		if !s.overwrite {
			_, size := utf8.DecodeLastRune(l.text[l.afterReturn:])
			l.text = l.text[:len(l.text)-size]
		}
	case escape:
		n := sequenceLength(raw)
		if n > 2 && n <= len(raw) && raw[1] == '[' {
			s.controlSequence(raw[n-1], raw[2:n-1])
			s.lastSequence = raw[n-1]
		}
		return min(n, len(raw))
	}
	s.lastSequence = 0
	return 1
}

// controlSequence acts on the sequences with which programs redraw lines.
func (s *screen) controlSequence(final byte, parameters []byte) {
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
		s.overwrite = s.overwrite || n <= 1
	case 'D': // left
		s.overwrite = s.overwrite || max(n, 1) >= len(s.lines[s.row].text)
	case 'K': // erase in the line
		s.eraseInLine(n)
	case 'J': // erase below; clearing the whole screen would lose what was said before
		if n == 0 {
			s.lines = s.lines[:s.row+1]
			s.lines[s.row].ended = false
			s.eraseInLine(0)
		}
	}
}

func (s *screen) eraseInLine(mode int) {
	const toEnd, toStart, whole = 0, 1, 2
	l := &s.lines[s.row]
	switch {
	case mode == whole, mode == toEnd && s.overwrite, mode == toStart && !s.overwrite:
		l.erase()
	case mode == toEnd && s.lastSequence != 'm':
		// This removes what was printed before a carriage return. After a change of
		// color it means no such thing: grep and gcc send it with every one.
		l.text, l.afterReturn = l.text[l.afterReturn:], 0
	}
}

func (s *screen) moveTo(row int) {
	l := &s.lines[s.row]
	if !l.ended || !s.overwrite {
		// A carriage return before a move only positions the cursor.
		l.text = bytes.TrimRight(l.text, "\r")
		l.afterReturn = min(l.afterReturn, len(l.text))
	}
	s.row, s.overwrite = row, true
}

func (s *screen) String() string {
	var b strings.Builder
	for _, l := range s.lines {
		b.Write(collapseProgress(l.text))
		if l.ended {
			b.WriteByte('\n')
		}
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
		}
		if raw[2+end] == bell {
			return 3 + end
		}
		return 2 + end // the usual terminator, ESC \, is read as the next sequence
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
