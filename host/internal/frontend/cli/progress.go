package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"
)

// progressInterval is how long work goes on before it is shown, and between updates.
const progressInterval = 500 * time.Millisecond

// progress is a line on a terminal's stderr that shows that long work is going on.
type progress struct {
	what  string
	began time.Time

	mu          sync.Mutex
	timer       *time.Timer // nil once stopped, or without a terminal
	done, total int
	shown       int // the width of the line
}

func startProgress(what string) *progress {
	p := &progress{what: what, began: time.Now()}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.timer = time.AfterFunc(progressInterval, p.show)
	}
	return p
}

func (p *progress) count(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
}

func (p *progress) show() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	line := fmt.Sprintf("%s: %d s", p.what, int(time.Since(p.began).Seconds()))
	if p.total > 0 {
		line = fmt.Sprintf("%s: %d of %d", p.what, p.done, p.total)
	}
	p.erase()
	fmt.Fprint(os.Stderr, line)
	p.shown = len(line)
	p.timer.Reset(progressInterval)
}

func (p *progress) erase() {
	if p.shown > 0 {
		fmt.Fprint(os.Stderr, "\r"+strings.Repeat(" ", p.shown)+"\r")
	}
	p.shown = 0
}

// print writes to stdout, which may be the same terminal, or a pager on it.
func (p *progress) print(text string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	_, err := os.Stdout.WriteString(text)
	return err
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}
