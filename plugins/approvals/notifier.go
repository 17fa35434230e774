package approvals

import (
	"os"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/errand/errand/sdk"
)

// pollEvery is how often a listener polls when the file cannot be watched, as when
// the user's inotify watches are used up.
const pollEvery = 40 * time.Millisecond

// notifier tells the processes that share a database that it has changed, by
// writing to a file that they watch. Watching the database itself would, on
// macOS, open a second descriptor whose closing drops SQLite's locks.
type notifier struct {
	path string

	mu      sync.Mutex
	watcher *fsnotify.Watcher // nil until somebody listens
	polling bool              // the file cannot be watched
	changed chan struct{}
}

// notify ignores failures, since listeners also poll.
func (n *notifier) notify() {
	if file, err := os.OpenFile(n.path, os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString("\n")
		file.Close()
	}
}

// next returns a channel that is closed at the next notification, or sooner. Get it
// before looking at the database, or a change in between is missed.
func (n *notifier) next() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watcher == nil && !n.polling {
		if err := n.listen(); err != nil {
			sdk.Logger().Debug("polling for answers", "error", err)
			n.polling = true
		}
	}
	if n.changed == nil {
		n.changed = make(chan struct{})
		if n.polling {
			time.AfterFunc(pollEvery, n.wake)
		}
	}
	return n.changed
}

func (n *notifier) listen() error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	n.notify() // makes the file
	if err := watcher.Add(n.path); err != nil {
		watcher.Close()
		return err
	}
	n.watcher = watcher
	go func() {
		for open := true; open; n.wake() {
			select {
			case _, open = <-watcher.Events:
			case _, open = <-watcher.Errors:
			}
		}
	}()
	return nil
}

// stopWatching drops the watch, so that the next listener watches the file that is
// at the path by then.
func (n *notifier) stopWatching() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.watcher != nil {
		n.watcher.Close()
		n.watcher = nil
	}
}

func (n *notifier) wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.changed != nil {
		close(n.changed)
		n.changed = nil
	}
}
