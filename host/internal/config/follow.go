package config

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/internal/filestamp"
)

// Follower keeps the configuration in force in step with its file. It is safe for concurrent use.
type Follower struct {
	path string
	log  hclog.Logger
	last atomic.Pointer[snapshot]

	mu      sync.Mutex // held while reading the file
	watcher watcher
}

// snapshot is what one check of the file found.
type snapshot struct {
	// config is the last good configuration.
	config *Config
	// problem is why config is not what the file holds, or nil.
	problem error
	// version identifies what was read, good or not.
	version string

	// info is nil if the file could not be found. since is when it was first seen.
	info  fs.FileInfo
	since time.Time
	// settled tells that any later write must change info.
	settled bool
}

// Follow loads the file at path, which need not exist yet. It fails if the file is broken.
func Follow(path string, log hclog.Logger) (*Follower, error) {
	c, err := Load(path)
	if err != nil {
		return nil, err
	}
	if log == nil {
		log = hclog.NewNullLogger()
	}
	f := &Follower{path: c.Path, log: log, watcher: newWatcher()}
	f.last.Store(&snapshot{config: c, version: c.Version})
	return f, nil
}

// Current returns the configuration in force: what the file holds at this
// moment or, if that is broken, the last good one. While the file is
// unchanged, it costs one stat and returns the same pointer.
func (f *Follower) Current() *Config {
	return f.refresh().config
}

// Problem tells why the configuration in force is not the file's, or returns nil.
func (f *Follower) Problem() error {
	return f.refresh().problem
}

func (f *Follower) refresh() *snapshot {
	last := f.last.Load()
	if last.settled && sameState(last.info, f.stat()) {
		return last
	}
	f.mu.Lock()
	defer f.mu.Unlock()

	last = f.last.Load() // another goroutine may have refreshed it meanwhile
	next := *last
	next.info = f.stat()
	if last.since.IsZero() || !sameState(last.info, next.info) {
		next.since = time.Now()
	}
	// A rewrite of the same size within one tick of the file system's clock
	// leaves the stat as it was. So the file is read on every call until one
	// read has begun a full tick after this stat was first seen.
	next.settled = next.info == nil || time.Since(next.since) > tick(next.info)
	f.read(&next)
	f.last.Store(&next)
	if next.config != last.config {
		f.watcher.notify()
	}
	return &next
}

func (f *Follower) stat() fs.FileInfo {
	info, err := os.Stat(f.path)
	if err != nil {
		return nil
	}
	return info
}

// read brings r up to date with the file's contents.
func (f *Follower) read(r *snapshot) {
	// A pipe, as from `--config <(...)`, can be read only once.
	if r.info != nil && r.info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return
	}
	src, err := ReadFile(f.path)
	version := Version(src)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		version = NoFile
	case err != nil:
		// The cause may pass, as a lack of descriptors does, with no change to the file.
		version, r.settled = err.Error(), false
	}
	if version == r.version {
		return
	}
	r.version = version
	if version == r.config.Version {
		r.problem = nil
		return
	}

	var c *Config
	if err == nil {
		c, err = Parse(f.path, src)
	}
	r.problem = err
	if err != nil {
		f.warn(err)
		return
	}
	r.config = c
	f.log.Info("the configuration changed", "file", f.path)
}

func (f *Follower) warn(problem error) {
	cause := problem.Error()
	if invalid, ok := errors.AsType[*Error](problem); ok {
		cause = invalid.Brief()
	}
	f.log.Warn("the last good configuration stays in force; `errand config validate` tells more", "file", f.path, "cause", cause)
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
