package watch

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/inotify"
)

// A write through a memory map raises no event, but IN_CLOSE_WRITE comes once the
// file is unmapped and closed.
const mask = unix.IN_MODIFY | unix.IN_CLOSE_WRITE | unix.IN_ATTRIB | unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE |
	unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW | unix.IN_EXCL_UNLINK

// Watcher watches folders, each by itself. It is safe for concurrent use. Once it
// cannot watch one of them, it always answers that anything may have changed.
type Watcher struct {
	mu     sync.Mutex
	fd     int // negative once it has given up
	dirs   map[int32]string
	buffer []byte
	// A file with several names raises events only for the one that was used, so
	// these paths are in every answer. Those of the last answer are in wereLinked.
	linked, wereLinked map[string]bool
}

// New returns a watcher of no folders.
func New() *Watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		fd = -1
	}
	return &Watcher{fd: fd, dirs: map[int32]string{}, buffer: make([]byte, 64<<10), linked: map[string]bool{}}
}

// Add watches a folder. Call it before listing the folder, and again after it has moved.
func (w *Watcher) Add(dir string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.fd < 0 {
		return
	}
	id, err := unix.InotifyAddWatch(w.fd, dir, mask)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENOTDIR), errors.Is(err, unix.EACCES):
		// The watch on its parent reports when that changes.
	case err != nil, isRemote(dir):
		w.giveUp()
	default:
		w.dirs[int32(id)] = dir
	}
}

// isRemote reports whether a folder can change without this kernel knowing.
func isRemote(dir string) bool {
	var stat unix.Statfs_t
	if unix.Statfs(dir, &stat) != nil {
		return false
	}
	switch uint32(stat.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC, unix.V9FS_MAGIC,
		unix.FUSE_SUPER_MAGIC, unix.CEPH_SUPER_MAGIC, unix.AFS_SUPER_MAGIC:
		return true
	}
	return false
}

// NoteFile must be told of each file that is looked at. It reports whether the
// file has several names, and was not known to. Making a link raises no event in
// the folders of the older names, so the caller must then scan to find those.
func (w *Watcher) NoteFile(path string, info fs.FileInfo) (newLink bool) {
	if info.Sys().(*syscall.Stat_t).Nlink < 2 {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.linked[path] = true
	return !w.wereLinked[path]
}

// Changes returns what may have changed since the last call.
func (w *Watcher) Changes() Changes {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wereLinked, w.linked = w.linked, map[string]bool{}
	changes := Changes{Paths: maps.Clone(w.wereLinked)}
	// A program that never stops writing must not keep this reading.
	const maxReads = 256
	for range maxReads {
		if w.fd < 0 {
			break
		}
		events, err := inotify.Read(w.fd, w.buffer)
		if err != nil {
			w.giveUp()
			break
		}
		if len(events) == 0 {
			return changes
		}
		for _, event := range events {
			w.note(event, &changes)
		}
	}
	return Changes{Lost: true}
}

func (w *Watcher) note(event inotify.Event, changes *Changes) {
	dir, known := w.dirs[event.Watch]
	switch {
	case event.Mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0:
		changes.Lost = true
	case known:
		changes.Paths[filepath.Join(dir, event.Name)] = true
	}
	if event.Mask&unix.IN_IGNORED != 0 {
		delete(w.dirs, event.Watch)
	}
}

// Close releases the watches.
func (w *Watcher) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.giveUp()
}

func (w *Watcher) giveUp() {
	if w.fd >= 0 {
		_ = unix.Close(w.fd)
	}
	w.fd, w.dirs = -1, nil
}
