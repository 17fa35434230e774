package history

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
)

// jobResult is what a job has found on the disk, for [scan.apply] to store.
type jobResult struct {
	job   job
	names []string
	// known and found have the state of each name, before and now.
	known, found map[string]row
	content      *store.Batch

	// unreadable says that the folder cannot be listed, and split that it has too
	// many names for one job. Nothing in it was then looked at.
	unreadable, split bool
	err               error
}

// look does the part of a job that is on the disk. Several may run at once.
func (s *scan) look(j job, known map[string]row) *jobResult {
	seen := &jobResult{job: j, known: known, found: map[string]row{}, content: s.NewBatch()}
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
		seen.unreadable = true
		return seen
	case err != nil && !gone:
		seen.err = fmt.Errorf("%s: %w", j.dir, err)
		return seen
	}

	if j.names == nil {
		names = slices.AppendSeq(names, maps.Keys(known))
	}
	slices.Sort(names)
	// Another call's write may be on its way to its own name.
	seen.names = slices.DeleteFunc(slices.Compact(names), rewrite.IsTemporary)
	seen.split = j.names == nil && len(seen.names) > namesPerJob
	if seen.split || gone {
		return seen
	}
	for _, name := range seen.names {
		seen.found[name], err = s.lookAt(dir, name, known[name], seen.content)
		if err != nil {
			seen.err = fmt.Errorf("%s: %w", filepath.Join(j.dir, name), err)
			break
		}
	}
	return seen
}

// lookAt returns the state of a path, and adds its content to the batch if that may be new.
func (s *scan) lookAt(dir *folder.Folder, name string, last row, batch *store.Batch) (row, error) {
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
	now, err = now.read(dir, name, last.state, batch.Put)
	return row{state: now, reread: now.exists && isRecent(now.stamp, looked)}, err
}

func isOutOfReach(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENAMETOOLONG)
}
