package history

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/ignore"
	"github.com/errand/errand/plugins/internal/rewrite"
)

const (
	// namesPerJob splits a large folder among the workers.
	namesPerJob = 256
	// workers is how many jobs run at once. Even on two cores that beats two, since
	// some wait for the database, and more would only wait.
	workers = 4
)

// job is to observe some names in a folder, or all of them if names is nil.
type job struct {
	dir   string
	names []string
}

// groupByFolder returns jobs for paths, those of a folder before those below it.
func groupByFolder(paths []string) []job {
	names := map[string][]string{}
	for _, path := range paths {
		dir, name := folder.Split(path)
		names[dir] = append(names[dir], name)
	}
	var jobs []job
	for _, dir := range slices.Sorted(maps.Keys(names)) {
		jobs = append(jobs, splitJob(dir, names[dir])...)
	}
	return jobs
}

func splitJob(dir string, names []string) []job {
	slices.Sort(names)
	var jobs []job
	for some := range slices.Chunk(names, namesPerJob) {
		jobs = append(jobs, job{dir, some})
	}
	return jobs
}

// scan observes paths and, unless it is shallow, everything below them.
type scan struct {
	*txn
	shallow bool

	// workspace is set for a scan that leaves out skipped folders.
	workspace *workspace
	rules     *ignore.Rules
	// applyRules looks again at whether each folder is ignored, and not only new ones.
	applyRules bool

	newFiles, bytesRead atomic.Int64
	measured            bool
	newLink             atomic.Bool

	resumedMu sync.Mutex
	// resumed are the skipped folders that are to be followed again. They stay
	// skipped until the scan is over, so that what is in them belongs to no call.
	resumed pathSet
}

// observePlanned observes the paths that a call's plan writes.
func (t *txn) observePlanned(s scope) error {
	if err := t.observePaths(slices.Concat(s.parents.sorted(), s.paths.sorted())); err != nil {
		return err
	}
	for _, path := range s.trees.sorted() {
		if err := (&scan{txn: t}).run(groupByFolder([]string{path})); err != nil {
			return err
		}
	}
	return nil
}

// observePaths observes paths, and nothing below them.
func (t *txn) observePaths(paths []string) error {
	s := &scan{txn: t, shallow: true}
	// One job at a time, since a path may be below another.
	for _, j := range groupByFolder(paths) {
		if err := s.run([]job{j}); err != nil {
			return err
		}
	}
	return nil
}

// runAll observes the whole workspace.
func (s *scan) runAll() error {
	parents := pathSet{}
	parents.addParents(s.workspace.root)
	if err := s.observePaths(parents.sorted()); err != nil {
		return err
	}
	return s.run(groupByFolder([]string{s.workspace.root}))
}

// run does jobs, none of which is below another, and those that they lead to.
func (s *scan) run(jobs []job) error {
	for len(jobs) > 0 {
		var err error
		jobs, err = s.round(jobs)
		if err != nil {
			return err
		}
		if err := s.checkSize(); err != nil {
			return err
		}
		if err := s.pause(); err != nil {
			return err
		}
	}
	return nil
}

// round does jobs side by side until the turn is up, and returns those that are left.
func (s *scan) round(jobs []job) ([]job, error) {
	if len(jobs) == 1 {
		return s.do(jobs[0])
	}
	type outcome struct {
		found []job
		err   error
	}
	outcomes := make(chan outcome)
	var err error
	for running := 0; ; running-- {
		for ; running < workers && len(jobs) > 0 && err == nil && !s.turnIsUp(); running++ {
			j := jobs[0]
			jobs = jobs[1:]
			go func() {
				found, err := s.do(j)
				outcomes <- outcome{found, err}
			}()
		}
		if running == 0 {
			return jobs, err
		}
		done := <-outcomes
		jobs = append(jobs, done.found...)
		err = cmp.Or(err, done.err)
	}
}

// row is the last known state of a path.
type row struct {
	state
	reread bool
}

// do does one job, and returns those for the folders that it found.
func (s *scan) do(j job) (next []job, err error) {
	if j.names == nil && s.workspace != nil && s.workspace.watcher != nil {
		s.workspace.watcher.Add(j.dir)
	}
	// Opening the folder fails if a link is on the way to it.
	names := j.names
	dir, err := folder.Open(j.dir)
	if err == nil {
		defer dir.Close()
		if names == nil {
			names, err = dir.Names(0)
		}
	}
	gone := isGone(err)
	switch {
	case isOutOfReach(err):
		s.skipUnreadable(j)
		return nil, nil
	case err != nil && !gone:
		return nil, fmt.Errorf("%s: %w", j.dir, err)
	}

	known := s.rows(j)
	if j.names == nil {
		names = slices.AppendSeq(names, maps.Keys(known))
	}
	slices.Sort(names)
	// Another call's write may be on its way to its own name.
	names = slices.DeleteFunc(slices.Compact(names), rewrite.IsTemporary)
	if j.names == nil && len(names) > namesPerJob {
		return splitJob(j.dir, names), nil
	}
	for _, name := range names {
		path := filepath.Join(j.dir, name)
		now := row{}
		if !gone {
			now, err = s.look(dir, name, known[name])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
		if now.isFolder() && s.enters(path, known[name].state, now.state) {
			next = append(next, job{dir: path})
		}
		s.store(path, known[name], now)
	}
	return next, s.Err()
}

func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENAMETOOLONG)
}

// rows returns the last known states of the names of a job.
func (t *txn) rows(j job) map[string]row {
	known := map[string]row{}
	var name string
	var r row
	dest := []any{&name, &r.state, &r.reread}
	add := func() { known[name] = r }
	switch {
	case j.names == nil:
		t.Each(dest, add, `SELECT name, state, reread FROM files WHERE dir = ?`, j.dir)
	case len(j.names) == namesPerJob:
		t.Each(dest, add, `SELECT name, state, reread FROM files WHERE dir = ? AND name BETWEEN ? AND ?`, j.dir, slices.Min(j.names), slices.Max(j.names))
	default:
		for _, wanted := range j.names {
			t.Each(dest, add, `SELECT name, state, reread FROM files WHERE dir = ? AND name = ?`, j.dir, wanted)
		}
	}
	return known
}

// look returns the state of a path, whose content it stores if that may be new.
func (s *scan) look(dir *folder.Folder, name string, last row) (row, error) {
	path := filepath.Join(dir.Path(), name)
	looked := time.Now()
	info, err := os.Lstat(path)
	switch {
	case isOutOfReach(err):
		return last, nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return row{}, nil
	case err != nil:
		return last, err
	}
	now := s.h.describe(path, info.Mode(), filestamp.Of(info))
	if now.isFile() && s.workspace != nil && s.workspace.watcher != nil && s.workspace.watcher.NoteFile(path, info) {
		s.newLink.Store(true)
	}
	if !last.exists {
		s.newFiles.Add(1)
	}
	if !now.hasContent() {
		return row{state: now}, nil
	}
	if last.hasContent() && !last.reread && last.stamp == now.stamp && last.mode == now.mode {
		return last, nil
	}
	s.bytesRead.Add(now.stamp.Size)
	now, err = now.read(dir, name, last.state, s.Put)
	return row{state: now, reread: now.exists && isRecent(now.stamp, looked)}, err
}

// store makes now the last known state of a path, and records how it differs.
func (t *txn) store(path string, last, now row) {
	if last == now {
		return
	}
	wasFolder := last.isFolder() && !now.isFolder()
	if wasFolder {
		for name, child := range t.rows(job{dir: path}) {
			t.store(filepath.Join(path, name), child, row{})
		}
	}
	if !last.same(now.state) {
		t.record(path, last.state, now.state)
	}
	if wasFolder {
		t.forgetSkipped(path)
	}
	dir, name := folder.Split(path)
	if now.exists {
		t.Exec(`REPLACE INTO files (dir, name, state, reread) VALUES (?, ?, ?, ?)`, dir, name, now.encode(), now.reread)
	} else {
		t.Exec(`DELETE FROM files WHERE dir = ? AND name = ?`, dir, name)
	}
}

// enters reports whether the scan goes on into a folder.
func (s *scan) enters(path string, last, now state) bool {
	if s.workspace == nil {
		return !s.shallow && now.notKept == kept
	}
	root := s.workspace.root
	wasSkipped := s.isSkipped(root, path)
	skip := wasSkipped || now.notKept != kept
	if s.applyRules || !last.isFolder() {
		skip = now.notKept != kept || path != root && s.rules.Ignores(path, true)
	}
	if skip && !wasSkipped {
		s.setSkipped(root, path, true)
	}
	if wasSkipped && !skip {
		s.resumedMu.Lock()
		defer s.resumedMu.Unlock()
		s.resumed[path] = true
	}
	return !skip
}

// skipUnreadable keeps what is in a folder from seeming new when a call opens it up.
func (s *scan) skipUnreadable(j job) {
	if s.workspace == nil || j.names != nil {
		return
	}
	s.setSkipped(s.workspace.root, j.dir, true)
	s.resumedMu.Lock()
	defer s.resumedMu.Unlock()
	delete(s.resumed, j.dir)
}
