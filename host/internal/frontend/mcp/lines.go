package mcp

import (
	"bufio"
	"errors"
)

// keptOfString is how much of each string an abridged line keeps.
const keptOfString = 256

// readLine returns the next line, which the caller may keep. A line over limit
// comes back abridged, in bounded memory: its long strings are cut, so that what
// is left still says which request it was.
func readLine(r *bufio.Reader, limit int) (line []byte, wasAbridged bool, err error) {
	var a *abridger
	for {
		piece, err := r.ReadSlice('\n')
		if a == nil && len(line)+len(piece) > limit {
			a = &abridger{limit: limit}
			a.write(line)
			line = nil
		}
		if a != nil {
			a.write(piece)
			line = a.out
		} else {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, a != nil, err
		}
	}
}

// abridger copies JSON text, without the ends of its long strings.
type abridger struct {
	limit    int
	out      []byte
	inString bool
	escaped  bool // the last byte was a backslash that starts an escape
	hexLeft  int  // digits of a \u escape that are still to come
	length   int  // of the string so far
	dropping bool
}

func (a *abridger) write(text []byte) {
	for _, b := range text {
		switch {
		case !a.inString:
			a.inString, a.length = b == '"', 0
		case a.escaped:
			if a.escaped = false; b == 'u' {
				a.hexLeft = 4
			}
		case a.hexLeft > 0 && b != '"':
			a.hexLeft--
		case b == '"':
			a.inString, a.dropping, a.hexLeft = false, false, 0
		default: // between escapes, where a string can be cut
			a.length++
			a.escaped, a.dropping = b == '\\', a.length > keptOfString
		}
		if !a.dropping && len(a.out) < a.limit {
			a.out = append(a.out, b)
		}
	}
}
