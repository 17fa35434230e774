package history

import (
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/inotify"
	"github.com/errand/errand/sdk"
)

// opensOf counts how often a folder is opened while do runs.
func (p *process) opensOf(dir string, do func()) (opens int) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	p.must(err)
	defer unix.Close(fd)
	// Without the closes between them, the opens would be merged.
	_, err = unix.InotifyAddWatch(fd, filepath.Join(p.work, dir), unix.IN_OPEN|unix.IN_CLOSE)
	p.must(err)
	do()
	events, err := inotify.Read(fd, make([]byte, 64<<10))
	p.must(err)
	for _, event := range events {
		if event.Mask&unix.IN_OPEN != 0 {
			opens++
		}
	}
	return opens
}

func TestAQueryScansAtMostOnceHoweverManyTerminalsRun(t *testing.T) {
	p := start(t, "mkdir quiet")
	other := p.another()
	startTerminal := func() {
		call := p.call()
		call.Background = true
		p.begin(call)
	}
	startTerminal()
	oneScan := p.opensOf("quiet", func() { other.expectListed() })
	startTerminal()
	startTerminal()

	p.sh("echo 1 >a")
	if opens := p.opensOf("quiet", func() { other.expectListed("created a") }); opens != oneScan || opens == 0 {
		t.Errorf("another process opened the folder %d times, and one scan does %d times", opens, oneScan)
	}
	p.sh("echo 2 >b")
	if opens := p.opensOf("quiet", func() { p.expectListed("created a", "created b") }); opens != 0 {
		t.Errorf("the process that watches the folder opened it %d times", opens)
	}
	elsewhere := func() {
		_, err := other.Changes(t.Context(), sdk.Selection{Workspace: t.TempDir()})
		p.must(err)
	}
	if opens := p.opensOf("quiet", elsewhere); opens != 0 {
		t.Errorf("a query about another workspace opened the folder %d times", opens)
	}
}

func TestWhatAFailedUndoTookFromTheWatchIsNotLost(t *testing.T) {
	p := start(t, "")
	call := p.begin(p.call())
	p.sh("echo 1 >a")
	_, err := p.Undo(t.Context(), sdk.UndoRequest{Selection: sdk.Selection{CallID: call.ID, Since: time.Now()}})
	if sdk.AsError(err).Code != sdk.CodeNotFound {
		t.Fatalf("the undo gave %v", err)
	}
	p.end(call, "created a")
}
