package history

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/ignore"
)

const (
	// namesPerJob splits a large folder among the workers.
	namesPerJob = 256
	// workers is how many jobs run at once. There are enough that a core has
	// work while finished ones wait to be stored.
	workers = 6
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

// round does jobs until the turn is up, and returns those that are left. Workers
// read the files, and this goroutine stores what they find, so that they seldom
// wait for the database.
func (s *scan) round(jobs []job) ([]job, error) {
	if len(jobs) == 1 {
		return s.apply(s.look(jobs[0], s.rows(jobs[0])))
	}
	done := make(chan *jobResult, workers)
	var firstErr error
	for running := 0; ; running-- {
		for ; running < workers && len(jobs) > 0 && firstErr == nil && !s.turnIsUp(); running++ {
			j := jobs[0]
			jobs = jobs[1:]
			known := s.rows(j)
			go func() { done <- s.look(j, known) }()
		}
		if running == 0 {
			return jobs, firstErr
		}
		next, err := s.apply(<-done)
		jobs = append(jobs, next...)
		firstErr = cmp.Or(firstErr, err)
	}
}

// row is the last known state of a path.
type row struct {
	state
	reread bool
}

// apply stores what a job has seen, and returns the jobs that follow from it.
func (s *scan) apply(seen *jobResult) (next []job, err error) {
	seen.content.Close()
	switch {
	case seen.err != nil:
		return nil, seen.err
	case seen.unreadable:
		s.skipUnreadable(seen.job)
	case seen.split:
		return splitJob(seen.job.dir, seen.names), nil
	}
	for _, name := range seen.names {
		path := filepath.Join(seen.job.dir, name)
		last, now := seen.known[name], seen.found[name]
		if now.isFolder() && s.enters(path, last.state, now.state) {
			next = append(next, job{dir: path})
		}
		s.store(path, last, now)
	}
	return next, s.Err()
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
	t.record(path, last.state, now.state)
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
	delete(s.resumed, j.dir)
}
