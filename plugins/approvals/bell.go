package approvals

import (
	"os"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/errand/errand/sdk"
)

// pollEvery is how often a listener looks when the system will not say that
// the bell has rung, as when the user's watches are used up.
const pollEvery = 40 * time.Millisecond

// bell tells the processes that share a database that it has changed, by
// writing to a file that they watch. Watching the database itself would, on
// macOS, open a second descriptor whose closing drops SQLite's locks.
type bell struct {
	path string

	mu      sync.Mutex
	watcher *fsnotify.Watcher // nil until somebody listens
	deaf    bool              // the file cannot be watched
	rung    chan struct{}
}

// ring never fails: listeners also look by the clock.
func (b *bell) ring() {
	if file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString("\n")
		file.Close()
	}
}

// next returns a channel that is closed at the next ring, or sooner. Get it
// before looking at the database, or a change in between is missed.
func (b *bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.watcher == nil && !b.deaf {
		if err := b.listen(); err != nil {
			sdk.Logger().Debug("polling for answers", "error", err)
			b.deaf = true
		}
	}
	if b.rung == nil {
		b.rung = make(chan struct{})
		if b.deaf {
			time.AfterFunc(pollEvery, b.wake)
		}
	}
	return b.rung
}

func (b *bell) listen() error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	b.ring() // makes the file
	if err := watcher.Add(b.path); err != nil {
		watcher.Close()
		return err
	}
	b.watcher = watcher
	go func() {
		for open := true; open; b.wake() {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors:
			}
		}
	}()
	return nil
}

func (b *bell) wake() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}
