package terminal

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

// terminal is one command on a pseudo-terminal.
type terminal struct {
	id, session string
	// title is the start of the command.
	title string
	// sandbox is the sandbox that it started in, or nil.
	sandbox *sdk.Sandbox

	// life ends when the command should.
	life context.Context
	stop context.CancelFunc
	// stoppedByCaller says that the caller has stopped it.
	stoppedByCaller atomic.Bool
	// ended is closed when its processes are gone, all its output is in, and endedAt and outcome are set.
	ended   chan struct{}
	endedAt time.Time
	outcome supervisor.Outcome

	// typing keeps the input of two calls apart, and guards master and lineLength.
	typing sync.Mutex
	master *os.File
	// lineLength is how many bytes have been typed since the last line ended.
	lineLength int

	// screen is set when the command has started.
	screen *screen

	mu     sync.Mutex
	unread transcript.Stream
	// changed is closed when unread grows, if someone has asked for it.
	changed chan struct{}
}

func newTerminal(call *sdk.Call, text string) *terminal {
	t := &terminal{
		id: "term-" + strings.ToLower(rand.Text()[:6]), session: call.Session.ID, title: plaintext.Clip(text, 200),
		sandbox: call.Execution.Sandbox,
		ended:   make(chan struct{}), unread: transcript.NewStream(call.Execution.OutputBytes),
	}
	t.life, t.stop = context.WithCancel(context.Background())
	return t
}

// start starts the command, which then runs by itself. If it fails, the terminal has ended.
func (t *terminal) start(job *executor.Job, cols, rows int) error {
	t.typing.Lock()
	defer t.typing.Unlock()
	master, wait, err := launch(job, cols, rows)
	if err != nil {
		t.markEnded()
		return err
	}
	t.master = master
	t.screen = newScreen(cols, rows)
	go t.answerQueries()
	var reading sync.WaitGroup
	reading.Go(func() { t.collect(master) })
	go func() {
		defer t.markEnded()
		t.outcome = wait(t.life)
		// The output ends by itself, unless a process outside was handed the terminal.
		_ = master.SetReadDeadline(time.Now().Add(5 * time.Second))
		reading.Wait()
		t.screen.close()
		master.Close()
	}()
	return nil
}

func (t *terminal) markEnded() {
	t.endedAt = time.Now()
	close(t.ended)
}

func (t *terminal) hasEnded() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

// collect reads all the time, so that a command is never held up for printing.
// It passes on only whole characters, escape sequences and line ends, so that
// no read by a caller splits one.
func (t *terminal) collect(master *os.File) {
	const maxHeld = 4 << 10
	buffer := make([]byte, 32<<10)
	for held := 0; ; {
		n, err := master.Read(buffer[held:])
		data := buffer[:held+n]
		whole := len(bytes.TrimSuffix(data[:transcript.Complete(data)], []byte("\r")))
		if err != nil || len(data)-whole > maxHeld {
			whole = len(data)
		}
		t.screen.draw(data[:whole])
		// The terminal put a CR before each LF.
		t.append(bytes.ReplaceAll(data[:whole], []byte("\r\n"), []byte("\n")))
		held = copy(buffer, data[whole:])
		if err != nil {
			return
		}
	}
}

func (t *terminal) append(output []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.unread.Write(output)
	if t.changed != nil && len(output) > 0 {
		close(t.changed)
		t.changed = nil
	}
}

// peek returns a copy of the unread output if wanted, its size, and a channel
// that is closed when there is more.
func (t *terminal) peek(wanted bool) (raw []byte, size int64, changed <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed == nil {
		t.changed = make(chan struct{})
	}
	if wanted {
		raw = t.unread.Raw()
	}
	return raw, t.unread.Size(), t.changed
}

// take returns the unread output, and starts afresh for a budget.
func (t *terminal) take(budget int) transcript.Stream {
	t.mu.Lock()
	defer t.mu.Unlock()
	taken := t.unread
	t.unread = transcript.NewStream(budget)
	return taken
}

// state is whether a terminal's command runs, or how it ended.
type state struct {
	Running  bool   `json:"running"`
	ExitCode *int   `json:"exit_code"`
	Signal   string `json:"signal,omitempty"`
	// StoppedProcesses counts what the command had started, and was stopped with it.
	StoppedProcesses int `json:"stopped_processes,omitempty"`
}

func (t *terminal) state() state {
	if !t.hasEnded() {
		return state{Running: true}
	}
	s := state{Signal: t.outcome.Signal, StoppedProcesses: t.outcome.Stopped}
	if t.outcome.Status == supervisor.Exited {
		s.ExitCode = &t.outcome.ExitCode
	}
	return s
}

func (s state) String() string {
	text := "was stopped"
	switch {
	case s.Running:
		text = "is running"
	case s.ExitCode != nil:
		text = fmt.Sprintf("exited with code %d", *s.ExitCode)
	case s.Signal != "":
		text = "was ended by " + s.Signal
	}
	if s.StoppedProcesses > 0 {
		text += fmt.Sprintf(" (other processes stopped with it: %d)", s.StoppedProcesses)
	}
	return text
}
