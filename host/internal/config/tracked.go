package config

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/errand/errand/internal/filestamp"
)

// trackedFile is what the last look at a file found.
type trackedFile struct {
	path string
	// version identifies what was read: the bytes, their absence or the error.
	version string
	src     []byte
	err     error

	// info is nil if the file could not be found. since is when it was first seen.
	info  fs.FileInfo
	since time.Time
	// settled tells that any later write must change info.
	settled bool
}

// unchanged reports whether the file is known to be as it was read. It costs one stat.
func (t *trackedFile) unchanged() bool {
	return t.settled && sameState(t.info, t.stat())
}

func (t *trackedFile) stat() fs.FileInfo {
	info, err := os.Stat(t.path)
	if err != nil {
		return nil
	}
	return info
}

// refresh reads the file if it may have changed, and reports whether it has.
func (t *trackedFile) refresh(read func(path string) ([]byte, error)) (changed bool) {
	if t.unchanged() {
		return false
	}
	info := t.stat()
	if t.since.IsZero() || !sameState(t.info, info) {
		t.since = time.Now()
	}
	t.info = info
	// A rewrite of the same size within one tick of the file system's clock
	// leaves the stat as it was. So the file is read on every call until one
	// read has begun a full tick after this stat was first seen.
	t.settled = info == nil || time.Since(t.since) > tick(info)

	src, err := read(t.path)
	version := Version(src)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		version = NoFile
	case err != nil:
		// The cause may pass, as a lack of descriptors does, with no change to the file.
		version = err.Error()
		t.settled = false
	}
	changed = version != t.version
	t.version, t.src, t.err = version, src, err
	return changed
}

func sameState(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	// On Windows, only SameFile tells one file from another.
	return filestamp.Of(a) == filestamp.Of(b) && os.SameFile(a, b)
}

// tick bounds the resolution of the clock that stamped a file: two seconds on
// FAT, and some milliseconds wherever the stamp has a fraction.
func tick(info fs.FileInfo) time.Duration {
	if filestamp.Of(info).Changed%int64(time.Second) == 0 {
		return 2100 * time.Millisecond
	}
	return 50 * time.Millisecond
}
