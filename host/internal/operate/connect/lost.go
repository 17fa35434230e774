package connect

import (
	"fmt"
	"slices"

	"github.com/errand/errand/host/internal/operate/connect/settings"
)

// A connection is lost when a client's settings hold it and the list does not, as
// after the state folder was deleted.

// guessChanges returns the changes of a lost connection, or nil if there is none.
// It takes for errand's all that connecting would add.
func guessChanges(c *client, s setup, files *fileSet) (guessed []fileChanges) {
	s.OwnShell = false // the lost connection may have switched the shell off
	c.edit(s, files)
	found := hasHook(files)
	for _, f := range files.files {
		guessed = append(guessed, fileChanges{Path: f.path, Format: f.format, Journal: f.document.GuessJournal(f.wanted)})
		f.wanted = nil
	}
	if !found {
		return nil
	}
	return guessed
}

// revertedGuesses describes the guessed edits of a journal that the file no longer has.
func (f *file) revertedGuesses(old settings.Journal) (lines []string) {
	for _, e := range old.Edits {
		if !e.Guessed || f.document.Has(e) {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s: %s", f.path, e))
	}
	return lines
}

// isLost reports whether the client's settings start errand with the state folder of s.
// The caller has found that the list lacks this connection.
func isLost(c *client, s setup) bool {
	files := &fileSet{}
	c.edit(s, files)
	hasServer := false
	for _, f := range files.files {
		for _, e := range f.wanted {
			stateDir := f.document.Get(slices.Concat(e.Path, []string{"env", stateVariable})...)
			hasServer = hasServer || stateDir == s.StateDir
		}
	}
	return hasServer && hasHook(files)
}

// hasHook reports whether the files hold one of the hooks that are wanted in them.
// Only that shows a connection: a server alone may be one that the user added.
func hasHook(files *fileSet) bool {
	for _, f := range files.files {
		for _, e := range f.wanted {
			if e.Add && f.document.HasMarkerOf(e) {
				return true
			}
		}
	}
	return false
}
