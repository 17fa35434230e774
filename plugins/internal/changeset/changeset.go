// Package changeset changes several files, links and folders, all or none.
//
// Everything new is first written beside its target under a temporary name, a
// new folder with all that it holds. Only then are the names swapped. A failure
// takes back the swaps that were made. A journal lets [Recover] deal with a
// process that was killed: before the first swap its changes are taken back, and
// after it they are finished.
package changeset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/errand/errand/plugins/internal/rewrite"
)

// Action is what a [Step] does to its path.
type Action int

// The actions. All but SetMode take the place of whatever is at the path. A
// folder goes only if each thing in it has a Remove step of its own.
const (
	Remove Action = iota
	WriteFile
	MakeLink
	MakeFolder
	SetMode
)

// Step is the change of one path. Missing parent folders are made.
type Step struct {
	// Path is absolute and clean. A symbolic link is not followed, neither at its
	// end nor on the way.
	Path string
	// Seen is what [Look] gave before the step was decided on. If the path has
	// changed since, Apply fails with [rewrite.ErrChanged].
	Seen   Entry
	Action Action
	// Mode is for SetMode, WriteFile and MakeFolder. If it is nil, a file that is
	// replaced keeps its mode, and anything new gets what the umask gives.
	Mode *fs.FileMode
	// Content writes the bytes of a WriteFile.
	Content func(io.Writer) error
	// Target is where a MakeLink leads.
	Target string
}

// Set is a change of several paths.
type Set struct {
	// Steps are in any order, with at most one for each path.
	Steps []Step
	// Strategy is [rewrite.Careful], or [rewrite.Replace] to replace a file even
	// if that parts it from its other hard links or loses its owner.
	Strategy rewrite.Strategy
	// LockDir is as in [rewrite.Change]. It also holds the journals.
	LockDir string
}

// Error says at which path a [Set] failed.
type Error struct {
	Path string
	Err  error
}

func (e *Error) Error() string { return e.Path + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// failure names the user's path in place of the temporary one that err may name.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if _, ok := errors.AsType[*Error](err); ok {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Path: path, Err: err}
}

// Apply makes all the changes, or returns an error having made none. The
// exception is an error that wraps [rewrite.ErrDamaged]: the changes could not be
// taken back, and are left for [Recover] to finish.
func (s Set) Apply(ctx context.Context) error {
	p, err := newPlan(s.Steps)
	if err != nil {
		return err
	}
	j, err := openJournal(s.LockDir, p)
	if err != nil {
		return fmt.Errorf("writing a journal in %s: %w", s.LockDir, err)
	}
	defer j.unlock()

	err = p.stage(ctx, s.Strategy)
	if err == nil {
		err = j.commit()
	}
	if err == nil {
		err = p.swapAll(ctx, s.LockDir)
	}
	if errors.Is(err, rewrite.ErrDamaged) {
		return err
	}
	if err != nil {
		j.abort()
		return err
	}
	j.finish()
	return nil
}
