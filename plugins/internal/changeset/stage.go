package changeset

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
)

// parallelSyncs is how many files wait for the disk at once. The file system
// flushes those together, which matters when there are thousands.
const parallelSyncs = 32

// stage makes everything new under its temporary name, and opens up the folders
// whose mode is to change, so that a read-only one takes its files.
func (p *plan) stage(ctx context.Context, strategy rewrite.Strategy) error {
	for _, change := range p.Modes {
		mode := change.To
		if change.From.IsDir() {
			mode |= 0o700
		}
		if err := chmod(change.Path, mode); err != nil {
			return failure(change.Path, err)
		}
	}

	st := &stager{strategy: strategy}
	st.syncs.SetLimit(parallelSyncs)
	var err error
	for _, s := range p.Swaps {
		err = st.stageSwap(ctx, s)
		if err != nil {
			break
		}
	}
	syncErr := st.syncs.Wait()
	if err == nil {
		err = syncErr
	}
	if err != nil {
		return err
	}
	p.syncFolders()
	return ctx.Err()
}

type stager struct {
	strategy rewrite.Strategy
	syncs    errgroup.Group
}

func (st *stager) stageSwap(ctx context.Context, s *swap) error {
	staged := func(step Step) string {
		return filepath.Join(filepath.Dir(s.Path), s.New, s.relative(step.Path))
	}
	for _, step := range s.creates {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := inParent(staged(step), func(dir *os.Root, name string) error { return st.create(dir, name, step) })
		if err != nil {
			return failure(step.Path, err)
		}
	}
	// A folder gets its mode once it is full, and before its parent does.
	for _, step := range slices.Backward(s.creates) {
		if step.Action != MakeFolder {
			continue
		}
		syncFolder(staged(step))
		if step.Mode == nil {
			continue
		}
		if err := chmod(staged(step), *step.Mode); err != nil {
			return failure(step.Path, err)
		}
	}
	return nil
}

func (st *stager) create(dir *os.Root, name string, step Step) error {
	// What will get a mode of its own is private until then.
	private := step.Mode != nil || step.Action == WriteFile && replacesFile(step)
	perm := os.FileMode(0o777)
	if private {
		perm = 0o700
	}
	switch step.Action {
	case MakeFolder:
		return dir.Mkdir(name, perm)
	case MakeLink:
		return dir.Symlink(step.Target, name)
	}

	file, err := dir.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm&0o666)
	if err != nil {
		return err
	}
	if err := st.fill(file, step); err != nil {
		file.Close()
		return err
	}
	st.syncs.Go(func() error {
		defer file.Close()
		return failure(step.Path, file.Sync())
	})
	return nil
}

func replacesFile(step Step) bool { return step.Seen.Exists && step.Seen.Mode.IsRegular() }

func (st *stager) fill(file *os.File, step Step) error {
	if err := step.Content(file); err != nil {
		return err
	}
	// This comes after the write, which would clear setuid bits.
	if replacesFile(step) {
		if err := st.inherit(file, step); err != nil {
			return err
		}
	}
	if step.Mode == nil {
		return nil
	}
	return file.Chmod(*step.Mode & Permissions)
}

func (st *stager) inherit(file *os.File, step Step) error {
	old, info, err := folder.OpenFile(step.Path)
	if err != nil {
		return err
	}
	old.Close()
	if st.strategy != rewrite.Replace && info.Mode&0o222 == 0 {
		return rewrite.ErrReadOnly
	}
	if st.strategy != rewrite.Replace && info.Links > 1 {
		return &rewrite.LossError{Reason: fmt.Sprintf("it has %d hard links, and the others would keep the old content", info.Links)}
	}
	return rewrite.Inherit(step.Path, file, st.strategy)
}
