package confine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/inotify"
)

// maxPending bounds the changes that are remembered. Past it, everything counts as changed.
const maxPending = 20_000

// watcher tells which entries of some folders have been created, removed or
// renamed, and which of some files have been written. It is not safe for
// concurrent use, but for wait.
type watcher struct {
	// events is nil if inotify is not to be had.
	events *os.File
	fd     int
	buffer []byte
	// watched has the path of each watch descriptor, and limit is how many are taken.
	watched map[int32]string
	limit   int
	// polled has the change time of each path that could not be watched.
	polled map[string]int64

	pending    map[string]bool
	overflowed bool
}

func newWatcher() *watcher {
	w := &watcher{buffer: make([]byte, 64<<10), watched: map[int32]string{}, polled: map[string]int64{}, pending: map[string]bool{}}
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return w
	}
	w.events, w.fd = os.NewFile(uintptr(fd), "inotify"), fd
	// The user's editors and dev servers draw on the same allowance.
	allowance, _ := strconv.Atoi(readSmallFile("/proc/sys/fs/inotify/max_user_watches"))
	w.limit = allowance / 4
	return w
}

func (w *watcher) close() {
	if w.events != nil {
		w.events.Close()
	}
}

// add watches the entries of a folder.
func (w *watcher) add(dir string) {
	w.watch(dir, unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVED_FROM|unix.IN_MOVED_TO|unix.IN_ONLYDIR)
}

// addFile watches the content of a file. It waits for the writer to close the
// file, which is empty for a moment before that.
func (w *watcher) addFile(path string) { w.watch(path, unix.IN_CLOSE_WRITE) }

func (w *watcher) watch(path string, events uint32) {
	if len(w.watched) < w.limit {
		if id, err := unix.InotifyAddWatch(w.fd, path, events|unix.IN_DONT_FOLLOW); err == nil {
			w.watched[int32(id)] = path
			return
		}
	}
	if _, ok := w.polled[path]; ok {
		return // a later time would hide the changes since the first
	}
	if changed, ok := changeTime(path); ok {
		// A path that changes again within one tick of the clock keeps its time.
		if time.Since(time.Unix(0, changed)) < 20*time.Millisecond {
			changed = 0
		}
		w.polled[path] = changed
	}
}

func changeTime(path string) (int64, bool) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	return info.Ctim.Nano(), err == nil
}

// wait blocks until there are events to collect, and returns false once there can be no more.
func (w *watcher) wait() bool {
	if w.events == nil {
		return false
	}
	raw, err := w.events.SyscallConn()
	return err == nil && raw.Read(func(fd uintptr) bool {
		queued, err := unix.IoctlGetInt(int(fd), unix.TIOCINQ)
		return err != nil || queued > 0
	}) == nil
}

// collect moves the kernel's events to the pending ones.
func (w *watcher) collect() {
	for w.events != nil {
		events, err := inotify.Read(w.fd, w.buffer)
		if err != nil || len(events) == 0 {
			return
		}
		for _, event := range events {
			w.note(event)
		}
	}
}

func (w *watcher) note(event inotify.Event) {
	dir, known := w.watched[event.Watch]
	switch {
	case event.Mask&unix.IN_IGNORED != 0:
		delete(w.watched, event.Watch)
	case event.Mask&unix.IN_Q_OVERFLOW != 0, len(w.pending) == maxPending:
		w.overflowed = true
	case known:
		w.pending[filepath.Join(dir, event.Name)] = true
	}
}

// touches reports whether any of the paths may have changed, and keeps the changes.
func (w *watcher) touches(paths map[string]bool) bool {
	w.collect()
	for path := range paths {
		if w.pending[path] {
			return true
		}
	}
	return w.overflowed
}

// take returns the paths that have changed, along with all below them.
func (w *watcher) take() []string {
	w.collect()
	for path, before := range w.polled {
		if now, ok := changeTime(path); !ok || now != before {
			w.pending[path] = true
			delete(w.polled, path) // it is added again when it is next looked at
		}
	}
	paths := slices.Collect(maps.Keys(w.pending))
	if w.overflowed {
		paths = []string{"/"}
	}
	clear(w.pending)
	w.overflowed = false
	return paths
}
