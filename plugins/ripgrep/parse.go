package ripgrep

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// readBuffer is also the bound on a path in rg's output.
const readBuffer = 64 << 10

var errGarbled = errors.New("it is not in the form that ripgrep 13 and later print")

// hit is one item of rg's output.
type hit struct {
	file    string // below the searched folder
	line    int
	text    string
	context bool // the line is near a match, and has none
	clipped bool
	count   int
	binary  bool // a notice that the file has a match and is binary

	nonASCII, hasCR bool // of the whole line
}

// parser reads rg's plain output under --null, in constant memory. That gives
// the column of a match before its line, so a line of any length can be clipped
// as it streams past; --json gives it afterward, and lists every other match too.
//
// Its methods name, count and line each return the next hit, or io.EOF.
type parser struct {
	in        *bufio.Reader
	multiline bool
	mask      func(string) string // hides the parts of secrets in a clipped line
	stdinName string              // the file that rg calls <stdin>
	started   bool                // rg has printed something

	file                 string // the heading in force
	lastLine, lastColumn int
	window               []byte
}

func newParser(r io.Reader, multiline bool, mask func(string) string) *parser {
	return &parser{in: bufio.NewReaderSize(r, readBuffer), multiline: multiline, mask: mask}
}

// name reads `PATH NUL`.
func (p *parser) name() (hit, error) {
	field, err := p.in.ReadSlice(0)
	if len(field) == 0 {
		return hit{}, err
	}
	p.started = true
	if p.stdinName != "" && string(field) == "<stdin>\x00" {
		return hit{file: p.stdinName}, nil
	}
	path, ok := strings.CutPrefix(string(field), here)
	// A binary file that was named by itself gets a notice and no heading.
	if end := strings.LastIndex(path, ": binary file matches ("); ok && end > 0 && errors.Is(err, io.EOF) {
		return hit{file: path[:end], binary: true}, nil
	}
	if !ok || err != nil || len(path) < 2 {
		return hit{}, errGarbled
	}
	return hit{file: path[:len(path)-1]}, nil
}

// count reads `PATH NUL COUNT LF`.
func (p *parser) count() (hit, error) {
	h, err := p.name()
	if err != nil || h.binary {
		return h, err
	}
	field, err := p.in.ReadSlice('\n')
	if err != nil {
		return hit{}, errGarbled
	}
	h.count, err = strconv.Atoi(string(bytes.TrimSpace(field)))
	if err != nil || h.count < 1 {
		return hit{}, errGarbled
	}
	return h, nil
}

// line reads the output of --heading. For each file that is `PATH NUL`, lines
// of `LINE:COLUMN:TEXT` or `LINE-TEXT`, perhaps `PATH: NOTICE`, and an empty line.
func (p *parser) line() (hit, error) {
	for {
		if p.file == "" {
			h, err := p.name()
			if err != nil || h.binary {
				return h, err
			}
			p.file, p.lastLine, p.lastColumn = h.file, 0, 0
		}
		next, err := p.in.Peek(1)
		if err != nil {
			return hit{}, err
		}
		switch next[0] {
		case '\r', '\n':
			if _, err := p.in.ReadSlice('\n'); err != nil {
				return hit{}, errGarbled
			}
			p.file = ""
		case here[0]:
			return p.notice()
		default:
			return p.numberedLine()
		}
	}
}

// notice goes by the length of the path, which may hold line feeds.
func (p *parser) notice() (hit, error) {
	want := here + p.file + ": "
	if got, _ := p.in.Peek(len(want)); string(got) != want {
		return hit{}, errGarbled
	}
	_, _ = p.in.Discard(len(want)) // what was peeked at is there
	if _, err := p.in.ReadSlice('\n'); err != nil {
		return hit{}, errGarbled
	}
	return hit{file: p.file, binary: true}, nil
}

func (p *parser) numberedLine() (hit, error) {
	line, mark := p.number()
	column := 0
	if mark == ':' {
		column, mark = p.number()
	}
	if line <= p.lastLine || (mark != ':' || column == 0) && (mark != '-' || column != 0) {
		return hit{}, errGarbled
	}
	focus := max(0, column-1)
	// rg repeats the column of a match on the later lines that it spans.
	if p.multiline && line == p.lastLine+1 && column == p.lastColumn {
		focus = 0
	}
	p.lastLine, p.lastColumn = line, column

	h := hit{file: p.file, line: line, context: column == 0}
	from := max(0, focus-2*maxLineBytes)
	if err := p.readWindow(&h, from, focus+2*maxLineBytes); err != nil {
		return hit{}, err
	}
	h.text, h.clipped = clip(p.window, focus-from, from > 0, p.mask)
	return h, nil
}

// number reads digits and the byte after them. It gives 0, 0 for anything else.
func (p *parser) number() (n int, next byte) {
	const maxDigits = 15
	for range maxDigits {
		b, err := p.in.ReadByte()
		if err != nil {
			break
		}
		if b < '0' || b > '9' {
			return n, b
		}
		n = n*10 + int(b-'0')
	}
	return 0, 0
}

// readWindow reads the rest of a line, and keeps the bytes between two offsets.
// It notes in h what the line holds.
func (p *parser) readWindow(h *hit, from, to int) error {
	p.window = p.window[:0]
	for {
		chunk, err := p.in.ReadSlice('\n')
		p.window = append(p.window, chunk[min(max(from, 0), len(chunk)):min(max(to, 0), len(chunk))]...)
		h.hasCR = h.hasCR || bytes.IndexByte(chunk, '\r') >= 0
		h.nonASCII = h.nonASCII || slices.ContainsFunc(chunk, func(b byte) bool { return b >= utf8.RuneSelf })
		from, to = from-len(chunk), to-len(chunk)
		if err == nil {
			return nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return errGarbled
		}
	}
}
