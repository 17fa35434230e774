package config

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// saveDelay lets an editor finish saving, so that its empty or missing file draws no warning.
	saveDelay = 25 * time.Millisecond
	// pollInterval is how often a file that cannot be watched is checked.
	pollInterval = time.Second
	// maxLinks ends the walk along a loop of symbolic links.
	maxLinks = 40
)

// watcher is the part of a Follower that reports changes without being asked.
type watcher struct {
	changed chan struct{}
	closed  chan struct{}

	start, stop sync.Once
	mu          sync.Mutex
	callbacks   []func()
}

func newWatcher() watcher {
	return watcher{changed: make(chan struct{}, 1), closed: make(chan struct{})}
}

func (w *watcher) notify() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.callbacks) > 0 {
		select {
		case w.changed <- struct{}{}:
		default:
		}
	}
}

// Watch calls changed whenever another configuration has come into force,
// even while nobody calls Current. Calls come one at a time from the
// Follower's own goroutine, and one may stand for several changes.
func (f *Follower) Watch(changed func()) {
	w := &f.watcher
	w.mu.Lock()
	w.callbacks = append(w.callbacks, changed)
	w.mu.Unlock()
	w.start.Do(func() { go f.watch() })
}

// Close stops watching. It does not wait, since the kernel takes many
// milliseconds to release a watch; a callback that has begun may still be running.
func (f *Follower) Close() {
	f.watcher.stop.Do(func() { close(f.watcher.closed) })
}

func (f *Follower) watch() {
	w := &f.watcher
	events, err := fsnotify.NewWatcher()
	if err != nil {
		f.log.Debug("cannot watch the configuration, so it is polled", "error", err)
		events = &fsnotify.Watcher{}
	} else {
		defer events.Close()
	}

	var names []string
	due, pending := time.NewTimer(0), true
	defer due.Stop()
	refreshSoon := func() {
		if !pending {
			due.Reset(saveDelay)
			pending = true
		}
	}
	for {
		select {
		case <-w.closed:
			return
		case event := <-events.Events:
			name := filepath.Clean(event.Name)
			if slices.ContainsFunc(names, func(n string) bool { return n == name || filepath.Dir(n) == name }) {
				refreshSoon()
			}
		case lost := <-events.Errors:
			f.log.Debug("a change to the configuration may have gone unreported", "error", lost)
			refreshSoon()
		case <-due.C:
			pending = false
			names = f.watchedNames()
			if err != nil || !watchFolders(events, names) {
				due.Reset(pollInterval)
			} else if !slices.Equal(names, f.watchedNames()) {
				refreshSoon()
			}
			f.refresh()
		case <-w.changed:
			w.mu.Lock()
			callbacks := w.callbacks
			w.mu.Unlock()
			for _, callback := range callbacks {
				callback()
			}
		}
	}
}

func (f *Follower) watchedNames() []string {
	last := f.last.Load()
	names := namesOnTheWay(last.userFile.path)
	// Without a machine's file, a watch would be on all of /etc. The next call finds a new one.
	if last.machine != nil {
		names = append(names, namesOnTheWay(last.machineFile.path)...)
	}
	return names
}

// watchFolders watches the folders that hold names, and no others. A watch on
// the file itself would be lost when an editor renames a new one over it.
func watchFolders(events *fsnotify.Watcher, names []string) (ok bool) {
	for _, dir := range events.WatchList() {
		if !slices.ContainsFunc(names, func(name string) bool { return filepath.Dir(name) == dir }) {
			_ = events.Remove(dir) // It fails only if the watch has gone with its folder.
		}
	}
	ok = true
	for _, name := range names {
		if events.Add(filepath.Dir(name)) != nil {
			ok = false
		}
	}
	return ok
}

// namesOnTheWay lists the folder entries that decide what path holds: each
// symbolic link on the way, then the file, or the first name that is missing.
func namesOnTheWay(path string) []string {
	var names []string
	var walk func(path string) (resolved string, found bool)
	walk = func(path string) (string, bool) {
		if filepath.Dir(path) == path {
			return path, true
		}
		dir, found := walk(filepath.Dir(path))
		if !found {
			return dir, false
		}
		name := filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(name)
		if err != nil || len(names) >= maxLinks {
			_, err := os.Lstat(name)
			return name, err == nil
		}
		names = append(names, name)
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		return walk(filepath.Clean(target))
	}
	last, _ := walk(path)
	return append(names, last)
}
