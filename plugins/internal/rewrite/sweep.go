package rewrite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/errand/errand/plugins/internal/folder"
)

// A temporary file needs a name before it can be renamed, so a kill can always
// leave one behind. For as long as one may exist, a note file holds the path of
// its target. Both are made and removed only under the lock on the folder.

func notesDir(lockDir string) string { return filepath.Join(lockDir, "writing") }

var noteName = regexp.MustCompile(`^[0-9a-f]{32}$`)

func notePath(lockDir, target string) string {
	return filepath.Join(notesDir(lockDir), fmt.Sprintf("%.16x", sha256.Sum256([]byte(target))))
}

// note writes the note for a target. If it cannot, the change goes ahead: the
// next one of the same file removes a leftover too.
func note(lockDir, target string) (remove func()) {
	path := notePath(lockDir, target)
	if errors.Is(os.WriteFile(path, []byte(target), 0o600), fs.ErrNotExist) && os.MkdirAll(notesDir(lockDir), 0o700) == nil {
		_ = os.WriteFile(path, []byte(target), 0o600)
	}
	return func() { _ = os.Remove(path) }
}

// Sweep removes the temporaries of killed changes that had this [Change.LockDir].
// It waits for changes in progress, and leaves what it cannot remove for next time.
func Sweep(ctx context.Context, lockDir string) {
	notes, _ := os.ReadDir(notesDir(lockDir)) // there is none before the first change
	for _, entry := range notes {
		if !noteName.MatchString(entry.Name()) {
			continue // errand did not make it
		}
		path := filepath.Join(notesDir(lockDir), entry.Name())
		if target, err := os.ReadFile(path); err == nil {
			sweep(ctx, lockDir, path, string(target))
		}
	}
}

func sweep(ctx context.Context, lockDir, note, target string) {
	// An incomplete note means that its writer was killed before it made a temporary.
	if note != notePath(lockDir, target) {
		_ = os.Remove(note)
		return
	}
	parent, name := folder.Split(target)
	dir, err := folder.Open(parent)
	if err != nil {
		_ = os.Remove(note) // the folder is gone, or is no longer what it was
		return
	}
	defer dir.Close()
	unlock, err := lock(ctx, dir, lockDir)
	if err != nil {
		return
	}
	defer unlock()
	if err := dir.Remove(temporaryName(name)); err == nil || errors.Is(err, fs.ErrNotExist) {
		_ = os.Remove(note)
	}
}
