// Package connect edits the settings of an agent client so that errand governs
// it, checks that they still say so, and puts them back.
package connect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/atomicfile"
	"github.com/errand/errand/host/internal/connection"
	"github.com/errand/errand/host/internal/state"
)

// Request names a connection.
type Request struct {
	Client string
	// Project edits the settings of the workspace, and not the user's.
	Project bool
	// DryRun writes nothing.
	DryRun bool
	// Host and Session are what the client will start errand with.
	Host    app.Options
	Session app.SessionOptions
}

// Outcome is what was done, or would be.
type Outcome struct {
	// Client is the name that its makers give it.
	Client string `json:"client"`
	// Files are the ones that changed.
	Files []string `json:"files"`
	Diff  string   `json:"diff"`
	// Unchanged says that the connection was as wanted already.
	Unchanged bool `json:"unchanged,omitempty"`
	// InDoubt are the settings that were taken out, though they may have been the user's own.
	InDoubt []string `json:"in_doubt,omitempty"`
	// Unseen says what a connected client can still do without errand.
	Unseen []string `json:"unseen,omitempty"`
	// Next is what the user still has to do.
	Next string `json:"next,omitempty"`
}

// changes is the content of [connection.Connection.Changes].
type changes struct {
	Setup setup         `json:"setup"`
	Files []fileChanges `json:"files"`
}

func changesOf(c connection.Connection) (decoded changes, err error) {
	decoder := json.NewDecoder(bytes.NewReader(c.Changes))
	decoder.UseNumber() // a replaced value is put back as it was written
	err = decoder.Decode(&decoded)
	return decoded, err
}

// Connect makes the client run under errand. Done again, it brings the
// connection up to date.
func Connect(ctx context.Context, req Request) (Outcome, error) {
	c, s, err := newSetup(req)
	if err != nil {
		return Outcome{}, err
	}
	s.TimeoutProgram = findTimeout()
	if err := s.addAgent(ctx, c, req); err != nil {
		return Outcome{}, err
	}
	if s.Project != "" {
		if err := checkProject(ctx, c, s); err != nil {
			return Outcome{}, err
		}
	}
	if found := c.obstacles(s, cmp.Or(s.Project, s.Home)); len(found) > 0 {
		return Outcome{}, fmt.Errorf("%s would not run errand, because %s; take that out, and connect again", c.title, strings.Join(slices.Compact(found), ", and "))
	}
	outcome, err := change(ctx, c, s, req.DryRun, true)
	outcome.Unseen = c.unseen(s)
	outcome.Next = c.next(s)
	return outcome, err
}

// Remove puts the client's settings back. It needs no working configuration.
func Remove(ctx context.Context, req Request) (Outcome, error) {
	c, s, err := newSetup(req)
	if err != nil {
		return Outcome{}, err
	}
	s.TimeoutProgram = findTimeout()
	return change(ctx, c, s, req.DryRun, false)
}

// change leaves the client connected or not, in all of its files or in none.
func change(ctx context.Context, c *client, s setup, dryRun, connected bool) (Outcome, error) {
	if !dryRun {
		unlock, err := lockList(ctx, s.StateDir)
		if err != nil {
			return Outcome{}, err
		}
		defer unlock()
	}
	list, err := connection.Load(s.StateDir)
	if err != nil {
		return Outcome{}, err
	}
	list, old, err := takeOut(list, c, s)
	if err != nil {
		return Outcome{}, err
	}
	files, err := editFiles(c, s, old, connected)
	if err != nil {
		return Outcome{}, fmt.Errorf("%w; nothing was changed, so mend that and try again", err)
	}

	outcome := Outcome{Client: c.title, Files: []string{}}
	for _, f := range files.files {
		if f.changed() {
			outcome.Files = append(outcome.Files, f.path)
			outcome.Diff += f.diff()
		}
		outcome.InDoubt = append(outcome.InDoubt, f.inDoubt...)
	}
	outcome.Unchanged = len(outcome.Files) == 0 && (old != nil || !connected)
	if dryRun {
		return outcome, nil
	}
	if connected {
		list = append(list, describe(c, s, files))
	}
	return outcome, files.write(func() error { return connection.Save(s.StateDir, list) })
}

func lockList(ctx context.Context, stateDir string) (unlock func(), err error) {
	if err := state.RefuseUnderHost(stateDir, "change a client's connection"); err != nil {
		return nil, err
	}
	if err := state.Ensure(stateDir); err != nil {
		return nil, err
	}
	return atomicfile.Lock(ctx, connection.Path(stateDir))
}

// takeOut removes from the list the connection that is in the same settings as
// s, and returns what that had changed.
func takeOut(list []connection.Connection, c *client, s setup) ([]connection.Connection, []fileChanges, error) {
	for i, other := range list {
		if other.Client != c.name || other.Project != s.Project {
			continue
		}
		old, err := changesOf(other)
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", connection.Path(s.StateDir), err)
		}
		if old.Setup.Home == s.Home && old.Setup.ClientHome == s.ClientHome {
			return slices.Delete(list, i, i+1), old.Files, nil
		}
	}
	return list, nil, nil
}

// editFiles makes the changes in memory.
func editFiles(c *client, s setup, old []fileChanges, connected bool) (*fileSet, error) {
	files := &fileSet{}
	if old == nil {
		old = guessChanges(c, s, files)
	}
	if connected {
		c.edit(s, files)
	}
	for _, changed := range old {
		files.open(changed.Path, changed.Format).changes = changed
	}
	if files.err != nil {
		return nil, files.err
	}
	if c.prepare != nil {
		if err := c.prepare(s, files); err != nil {
			return nil, err
		}
	}
	for _, f := range files.files {
		if err := f.apply(); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// describe returns the list's entry for files that have been edited.
func describe(c *client, s setup, files *fileSet) connection.Connection {
	entry := connection.Connection{Client: c.name, Project: s.Project, Overrides: c.overrides}
	entry.Protected = append(c.alsoProtected(s), s.Program)
	made := changes{Setup: s}
	for _, f := range files.files {
		if len(f.wanted) > 0 {
			made.Files = append(made.Files, f.changes)
			entry.Protected = append(entry.Protected, f.path)
		}
	}
	slices.Sort(entry.Protected)
	entry.Protected = slices.Compact(entry.Protected)
	entry.Changes, _ = json.Marshal(made) // it came from JSON, or is plain data
	return entry
}
