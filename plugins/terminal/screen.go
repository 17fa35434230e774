package terminal

import (
	"bytes"
	"strings"
	"sync"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

// maxCells and maxRows bound a screen, since the emulator takes over 200 bytes a cell.
const maxCells, maxRows = 100_000, 500

// maxBacklog is how much plain text may wait to be drawn, in bytes.
const maxBacklog = 512 << 10

// screen is what a person would see on a terminal. It is safe for concurrent use.
type screen struct {
	cols, rows int
	// cropped says that the terminal is larger than its screen.
	cropped bool
	// answers has the replies to a program's questions, such as where the cursor
	// is. Those that find it full are dropped. It is closed with the screen.
	answers    chan []byte
	forwarding sync.WaitGroup

	mu       sync.Mutex
	emulator *vt.Emulator // nil once the screen is closed
	// backlog is plain text that has not been drawn yet.
	backlog []byte
	// covered has the cells that the alternate screen hides, while it is shown.
	covered []uv.Cell
	// last has the rows that were shown when the screen was closed.
	last []string
}

func newScreen(cols, rows int) *screen {
	s := &screen{rows: min(rows, maxRows), answers: make(chan []byte, 64)}
	s.cols = min(cols, maxCells/s.rows)
	s.cropped = s.cols < cols || s.rows < rows
	s.startEmulator()
	return s
}

func (s *screen) startEmulator() {
	emulator := vt.NewEmulator(s.cols, s.rows)
	emulator.SetScrollbackSize(1) // zero means 10,000 lines

	// The emulator repeats these operations as often as it is told to, so that a
	// dozen bytes could keep it busy for minutes.
	for _, operation := range "@IPXZb" {
		emulator.RegisterCsiHandler(int(operation), limitCount(s.cols))
	}
	for _, operation := range "LMST" {
		emulator.RegisterCsiHandler(int(operation), limitCount(s.rows))
	}
	emulator.RegisterCsiHandler(ansi.Command('?', 0, 'h'), s.switchScreens(s.enterAlternate))
	emulator.RegisterCsiHandler(ansi.Command('?', 0, 'l'), s.switchScreens(s.leaveAlternate))
	// A link is not shown, and each cell could hold on to megabytes of one.
	const hyperlink = 8
	emulator.RegisterOscHandler(hyperlink, func([]byte) bool { return true })

	s.emulator, s.covered = emulator, nil
	s.forwarding.Go(func() { s.forwardAnswers(emulator) })
}

// limitCount returns a handler that lowers an operation's count, and leaves the
// operation to the emulator.
func limitCount(limit int) vt.CsiHandler {
	return func(params ansi.Params) (handled bool) {
		if len(params) > 0 && params[0].Param(1) > limit {
			params[0] = ansi.Param(limit)
		}
		return false
	}
}

// switchScreens returns a handler that takes the alternate screen out of the
// emulator's hands. Its own keeps 10,000 lines of scrollback, which cannot be lowered.
func (s *screen) switchScreens(change func()) vt.CsiHandler {
	const legacyAlternate, alternate, saveCursor, alternateAndCursor = 47, 1047, 1048, 1049
	return func(modes ansi.Params) (handled bool) {
		for i, mode := range modes {
			switch mode.Param(0) {
			case legacyAlternate, alternate, alternateAndCursor:
				change()
				modes[i] = saveCursor
			}
		}
		return false
	}
}

func (s *screen) enterAlternate() {
	if s.covered != nil {
		return
	}
	s.covered = make([]uv.Cell, s.cols*s.rows)
	for i := range s.covered {
		s.covered[i] = *s.emulator.CellAt(i%s.cols, i/s.cols)
	}
	for i := range s.covered {
		s.emulator.SetCell(i%s.cols, i/s.cols, &uv.EmptyCell)
	}
}

func (s *screen) leaveAlternate() {
	for i := range s.covered {
		if s.covered[i].Width > 0 { // else it is the second half of a wide character
			s.emulator.SetCell(i%s.cols, i/s.cols, &s.covered[i])
		}
	}
	s.covered = nil
}

// forwardAnswers never waits for the program, since the emulator waits for it.
func (s *screen) forwardAnswers(emulator *vt.Emulator) {
	buffer := make([]byte, 256)
	for {
		n, err := emulator.Read(buffer)
		if err != nil {
			return
		}
		select {
		case s.answers <- bytes.Clone(buffer[:n]):
		default:
		}
	}
}

// draw takes a program's output. Plain text waits until it is needed, so that
// most of a flood, which would only scroll by, is never drawn.
func (s *screen) draw(output []byte) {
	const escapesAndShifts = "\x1b\a\x0e\x0f\x18\x1a"
	s.mu.Lock()
	defer s.mu.Unlock()
	if bytes.ContainsAny(output, escapesAndShifts) {
		s.drawBacklog()
		s.emulate(output)
		return
	}
	s.backlog = append(s.backlog, output...)
	if len(s.backlog) >= maxBacklog {
		s.drawBacklog()
	}
}

// drawBacklog draws the first lines, which bring the cursor to where the screen
// scrolls, and the last ones, which push out all that came between.
func (s *screen) drawBacklog() {
	lineEnd := []byte("\r\n")
	rest := s.backlog
	for range s.rows {
		_, rest, _ = bytes.Cut(rest, lineEnd)
	}
	lastLines := len(rest)
	for range s.rows + 1 {
		lastLines = max(0, bytes.LastIndex(rest[:lastLines], lineEnd))
	}
	s.emulate(s.backlog[:len(s.backlog)-len(rest)])
	s.emulate(rest[lastLines:])
	s.backlog = s.backlog[:0]
}

func (s *screen) emulate(output []byte) {
	// Some sequences, such as margins beyond the screen, make the emulator panic.
	// That costs this screen its content, and not every session its terminals.
	defer func() {
		if recover() != nil {
			_ = s.emulator.Close() // it never fails
			s.startEmulator()
		}
	}()
	s.feed(output)
}

// close keeps the text and releases the emulator. Nothing may be drawn after it.
func (s *screen) close() {
	last := s.paddedRows()
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.emulator.Close() // it never fails
	s.emulator, s.covered, s.backlog, s.last = nil, nil, nil, last
	s.forwarding.Wait()
	close(s.answers)
}

// paddedRows returns each row at the screen's full width.
func (s *screen) paddedRows() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.emulator == nil {
		return s.last
	}
	s.drawBacklog()
	rows := make([]string, s.rows)
	for y := range rows {
		var row strings.Builder
		for x := range s.cols {
			row.WriteString(s.emulator.CellAt(x, y).Content)
		}
		rows[y] = row.String()
	}
	return rows
}
