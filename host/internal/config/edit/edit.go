// Package edit changes the configuration file for the command line and the
// console. It rewrites only the bytes that a change concerns, and never leaves
// a file that does not load.
package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/aymanbagabas/go-udiff"

	"github.com/errand/errand/host/internal/atomicfile"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/internal/syntax"
	"github.com/errand/errand/host/internal/state"
)

// ErrChanged is wrapped by the error of an edit whose file is no longer at [File.Expect].
var ErrChanged = errors.New("the configuration has changed since it was read")

// Change is one operation on the file. It may be applied more than once, each time to a fresh copy.
type Change func(*document) error

// File is a configuration file to edit. It need not exist.
type File struct {
	// Path is absolute.
	Path string
	// StateDir is the state folder whose hosts' commands may not make changes.
	StateDir string
	// Expect, if set, is the [config.Config.Version] that the file must still have.
	Expect string
	// Check, if set, can refuse the edited configuration.
	Check func(context.Context, *config.Config) error
}

// Draft is an edited configuration.
type Draft struct {
	// Config is what the file holds after the edit.
	Config *config.Config
	// Created tells that there was no file before.
	Created bool

	before, after []byte
}

// Changed reports whether the edit makes any difference to the file.
func (d *Draft) Changed() bool {
	return !bytes.Equal(d.before, d.after)
}

// Diff shows the edit as a unified diff.
func (d *Draft) Diff() string {
	// A file that was not text at all has no lines to show.
	before, _ := syntax.Text(d.before)
	return udiff.Unified(d.Config.Path, d.Config.Path, string(before), string(d.Config.Source))
}

// Draft applies changes to the file's text and writes nothing. If the outcome
// does not load, the error is a [*config.Error].
func (f File) Draft(ctx context.Context, changes ...Change) (*Draft, error) {
	before, version, err := f.read()
	if err != nil {
		return nil, err
	}
	if f.Expect != "" && f.Expect != version {
		return nil, fmt.Errorf("%w: load %s again and repeat the change", ErrChanged, f.Path)
	}
	doc := newDocument(f.Path, before)
	for _, change := range changes {
		if err := change(doc); err != nil {
			return nil, err
		}
	}
	draft := &Draft{before: before}
	draft.after, err = doc.bytes()
	if err != nil {
		return nil, err
	}
	draft.Created = version == config.NoFile && draft.Changed()
	draft.Config, err = config.Parse(f.Path, draft.after)
	if err != nil {
		return nil, err
	}
	if f.Check != nil {
		if err := f.Check(ctx, draft.Config); err != nil {
			return nil, err
		}
	}
	return draft, nil
}

// Commit applies changes and replaces the file atomically. Edits made at the
// same time, from any process, take their turns.
func (f File) Commit(ctx context.Context, changes ...Change) (*Draft, error) {
	if err := state.RefuseUnderHost(f.StateDir, "change the configuration"); err != nil {
		return nil, err
	}
	target, err := atomicfile.Prepare(f.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot write the configuration: %w", err)
	}
	unlock, err := atomicfile.Lock(ctx, target)
	if err != nil {
		return nil, err
	}
	defer unlock()

	// An editor takes no lock, so a change that it saved meanwhile means starting over.
	const attempts = 3
	for range attempts {
		draft, err := f.commit(ctx, target, changes)
		if !errors.Is(err, errOvertaken) {
			return draft, err
		}
	}
	return nil, fmt.Errorf("%w: another program keeps writing %s", ErrChanged, f.Path)
}

var errOvertaken = errors.New("the file was written during the edit")

func (f File) commit(ctx context.Context, target string, changes []Change) (*Draft, error) {
	draft, err := f.Draft(ctx, changes...)
	if err != nil {
		return nil, err
	}
	if !draft.Changed() {
		return draft, nil
	}
	err = atomicfile.Replace(target, draft.after, func() error {
		if current, _, err := f.read(); err != nil || !bytes.Equal(current, draft.before) {
			return errOvertaken
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("cannot write %s, which is unchanged: %w", f.Path, err)
	}
	return draft, nil
}

func (f File) read() (src []byte, version string, err error) {
	src, err = config.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, config.NoFile, nil
	}
	return src, config.Version(src), err
}
