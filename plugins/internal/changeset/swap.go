package changeset

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
)

// swapAll makes the swaps, or takes back those that it made.
func (p *plan) swapAll(ctx context.Context, lockDir string) error {
	for i, s := range p.Swaps {
		err := s.locked(ctx, lockDir, s.forward)
		if err == nil {
			// Others may build on this swap at once, so a cancellation must not take it back.
			ctx = context.WithoutCancel(ctx)
			continue
		}
		for _, made := range slices.Backward(p.Swaps[:i]) {
			if backErr := made.locked(context.WithoutCancel(ctx), lockDir, made.back); backErr != nil {
				return fmt.Errorf("%w: %w; then %w", rewrite.ErrDamaged, err, backErr)
			}
		}
		return err
	}
	return nil
}

// locked calls do under the lock that every other change of the folder takes.
func (s *swap) locked(ctx context.Context, lockDir string, do func(dir *os.Root, name string) error) error {
	unlock, err := rewrite.LockFolder(ctx, filepath.Dir(s.Path), lockDir)
	if err != nil {
		return failure(s.Path, err)
	}
	defer unlock()
	return failure(s.Path, inParent(s.Path, do))
}

// forward puts the new thing at the name, and keeps the old under its temporary
// name. If it fails, the name is as it was.
func (s *swap) forward(dir *os.Root, name string) error {
	if err := s.verify(dir, name, "."); err != nil {
		return err
	}
	switch {
	case s.New == "":
		return dir.Rename(name, s.Old)
	case s.Old == "":
		return s.renameNew(name)
	}

	// With a second name for the old file, one rename replaces it, and a reader
	// never finds the name missing. Folders, and some file systems, allow none.
	staged, err := look(dir, s.New)
	if err != nil {
		return err
	}
	if !staged.Mode.IsDir() && s.Expected["."].Mode.IsRegular() && dir.Link(name, s.Old) == nil {
		return dir.Rename(s.New, name)
	}
	if err := dir.Rename(name, s.Old); err != nil {
		return err
	}
	if err := s.renameNew(name); err != nil {
		_ = dir.Rename(s.Old, name) // the first error is the one to report
		return err
	}
	return nil
}

// renameNew gives the new thing a name that must be free.
func (s *swap) renameNew(name string) error {
	dir, err := folder.Open(filepath.Dir(s.Path))
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.RenameNew(s.New, name)
	if errors.Is(err, os.ErrExist) {
		return rewrite.ErrChanged
	}
	return err
}

// back reverses forward.
func (s *swap) back(dir *os.Root, name string) error {
	if s.New != "" {
		if err := dir.Rename(name, s.New); err != nil {
			return err
		}
	}
	if s.Old == "" {
		return nil
	}
	return dir.Rename(s.Old, name)
}

// resume makes the swap of a killed process, wherever that stopped.
func (s *swap) resume(dir *os.Root, name string) error {
	exists := func(name string) bool {
		entry, _ := look(dir, name) // what cannot be seen cannot be renamed either
		return name != "" && entry.Exists
	}
	switch {
	case s.New == "" && exists(s.Old), s.New != "" && !exists(s.New):
		return nil
	case exists(s.Old) && !exists(name):
		return s.renameNew(name)
	case exists(s.Old):
		// Only the second name was made.
		if err := removeAll(dir, s.Old); err != nil {
			return err
		}
	}
	return s.forward(dir, name)
}

// verify fails if anything at or below the name is not what the steps expect,
// so that nothing goes which the caller has not seen.
func (s *swap) verify(dir *os.Root, name, relative string) error {
	path := filepath.Join(name, relative)
	now, err := look(dir, path)
	if err != nil {
		return err
	}
	if !s.Expected[relative].matches(now) {
		return failure(filepath.Join(s.Path, relative), rewrite.ErrChanged)
	}
	if !now.Mode.IsDir() {
		return nil
	}
	listing, err := dir.Open(path)
	if err != nil {
		return err
	}
	children, err := listing.Readdirnames(0)
	listing.Close()
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := s.verify(dir, name, filepath.Join(relative, child)); err != nil {
			return err
		}
	}
	return nil
}

// removeTemporaries removes what is left under the temporary names.
func (p *plan) removeTemporaries() {
	for _, s := range p.Swaps {
		// The outcome stands whether or not a temporary can be removed.
		_ = inParent(s.Path, func(dir *os.Root, _ string) error {
			for _, name := range []string{s.New, s.Old} {
				if name != "" {
					_ = removeAll(dir, name)
				}
			}
			return nil
		})
	}
}
