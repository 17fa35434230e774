package mcp

import (
	"bufio"
	"errors"
)

// keptOfString is how much of each string a truncated line keeps.
const keptOfString = 256

// readLine returns the next line, which the caller may keep. A line over limit
// comes back truncated, in bounded memory: its long strings are cut, so that what
// is left still says which request it was.
func readLine(r *bufio.Reader, limit int) (line []byte, truncated bool, err error) {
	var t *truncator
	for {
		piece, err := r.ReadSlice('\n')
		if t == nil && len(line)+len(piece) > limit {
			t = &truncator{limit: limit}
			t.write(line)
			line = nil
		}
		if t != nil {
			t.write(piece)
			line = t.out
		} else {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, t != nil, err
		}
	}
}

// truncator copies JSON text, without the ends of its long strings.
type truncator struct {
	limit    int
	out      []byte
	inString bool
	escaped  bool // the last byte was a backslash that starts an escape
	hexLeft  int  // digits of a \u escape that are still to come
	length   int  // of the string so far
	dropping bool
}

func (t *truncator) write(text []byte) {
	for _, b := range text {
		switch {
		case !t.inString:
			t.inString, t.length = b == '"', 0
		case t.escaped:
			t.escaped = false
			if b == 'u' {
				t.hexLeft = 4
			}
		case t.hexLeft > 0 && b != '"':
			t.hexLeft--
		case b == '"':
			t.inString, t.dropping, t.hexLeft = false, false, 0
		default: // between escapes, where a string can be cut
			t.length++
			t.escaped, t.dropping = b == '\\', t.length > keptOfString
		}
		if !t.dropping && len(t.out) < t.limit {
			t.out = append(t.out, b)
		}
	}
}
