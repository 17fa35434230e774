package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
)

// Follower keeps the configuration in force in step with the machine's file and
// the user's. It is safe for concurrent use.
type Follower struct {
	log  hclog.Logger
	last atomic.Pointer[snapshot]

	mu      sync.Mutex // held while reading the files
	watcher watcher
}

// snapshot is what one check of the files found.
type snapshot struct {
	userFile, machineFile trackedFile
	// user and machine are the last good version of each file, and config is the two together.
	user    *Config
	machine *machine
	config  *Config
	// The problems are why a file's last good version is not what it holds.
	userProblem, machineProblem error
}

// Follow loads the user's file at path under the machine's. Neither need exist
// yet. It fails if one is broken.
func Follow(path string, log hclog.Logger) (*Follower, error) {
	return followUnder(MachinePath(), path, log)
}

func followUnder(machinePath, path string, log hclog.Logger) (*Follower, error) {
	first := &snapshot{machineFile: trackedFile{path: machinePath}}
	first.machineFile.refresh(ReadFile)
	var err error
	first.machine, err = parseMachine(machinePath, first.machineFile.src, first.machineFile.err)
	if err != nil {
		return nil, err
	}
	first.user, err = loadUser(path)
	if err != nil {
		return nil, err
	}
	first.userFile = trackedFile{path: first.user.Path, version: first.user.Version}
	first.config = first.user.under(first.machine)
	if log == nil {
		log = hclog.NewNullLogger()
	}
	f := &Follower{log: log, watcher: newWatcher()}
	f.last.Store(first)
	return f, nil
}

// Current returns the configuration in force: what each file holds at this
// moment or, if that is broken, its last good version. While the files are
// unchanged, it costs one stat of each and returns the same pointer.
func (f *Follower) Current() *Config {
	return f.refresh().config
}

// Problem tells why the configuration in force is not the files', or returns nil.
func (f *Follower) Problem() error {
	now := f.refresh()
	return cmp.Or(now.userProblem, now.machineProblem)
}

func (f *Follower) refresh() *snapshot {
	last := f.last.Load()
	if last.userFile.unchanged() && last.machineFile.unchanged() {
		return last
	}
	f.mu.Lock()
	defer f.mu.Unlock()

	last = f.last.Load() // another goroutine may have refreshed it meanwhile
	next := *last
	f.refreshUser(&next)
	f.refreshMachine(&next)
	changed := next.user != last.user || next.machine != last.machine
	if changed {
		next.config = next.user.under(next.machine)
	}
	f.last.Store(&next)
	if changed {
		f.watcher.notify()
	}
	return &next
}

func (f *Follower) refreshUser(s *snapshot) {
	file := &s.userFile
	// A pipe, as from `--config <(...)`, can be read only once.
	if info, err := os.Stat(file.path); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		file.info, file.settled = info, true
		return
	}
	if !file.refresh(ReadFile) {
		return
	}
	s.userProblem = nil
	if file.version == s.user.Version {
		return
	}
	var c *Config
	err := file.err
	if err == nil {
		c, err = parseUser(file.path, file.src)
	}
	if err == nil {
		s.user = c
	}
	s.userProblem = err
	f.logChange(file.path, err)
}

func (f *Follower) refreshMachine(s *snapshot) {
	file := &s.machineFile
	if !file.refresh(ReadFile) {
		return
	}
	m, err := parseMachine(file.path, file.src, file.err)
	if err == nil {
		s.machine = m
	}
	s.machineProblem = err
	f.logChange(file.path, err)
}

func (f *Follower) logChange(path string, problem error) {
	if problem == nil {
		f.log.Info("the configuration changed", "file", path)
		return
	}
	cause := problem.Error()
	if invalid, ok := errors.AsType[*Error](problem); ok {
		cause = invalid.Brief()
	}
	f.log.Warn("the last good configuration stays in force; `errand config validate` tells more", "file", path, "cause", cause)
}
