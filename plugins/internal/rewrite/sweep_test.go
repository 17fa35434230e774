package rewrite

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/errand/errand/plugins/internal/folder"
)

// abandon leaves what a change of the file does when it is killed before the rename.
func abandon(t *testing.T, lockDir, path string) (temporary string) {
	note(lockDir, path)
	temporary = filepath.Join(filepath.Dir(path), temporaryName(filepath.Base(path)))
	must(t, os.WriteFile(temporary, []byte("half"), 0o600))
	return temporary
}

func wantNotes(t *testing.T, lockDir string, want int) {
	t.Helper()
	notes, err := os.ReadDir(notesDir(lockDir))
	must(t, err)
	if len(notes) != want {
		t.Errorf("the notes are %v, want %d", notes, want)
	}
}

func TestSweepRemovesWhatAKilledChangeLeft(t *testing.T) {
	lockDir, path, gone := t.TempDir(), scratch(t), scratch(t)
	abandon(t, lockDir, path)
	abandon(t, lockDir, gone)
	must(t, os.RemoveAll(filepath.Dir(gone)), os.WriteFile(notePath(lockDir, "/cut/short"), []byte("/cu"), 0o600))
	Sweep(t.Context(), lockDir)
	alone(t, path, "old")
	wantNotes(t, lockDir, 0)
}

func TestSweepSparesAChangeInProgress(t *testing.T) {
	lockDir, path := t.TempDir(), scratch(t)
	dir, err := folder.Open(filepath.Dir(path))
	must(t, err)
	defer dir.Close()
	unlock, err := lock(t.Context(), dir, lockDir)
	must(t, err)
	defer unlock()
	temporary := abandon(t, lockDir, path)

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	Sweep(ctx, lockDir)
	_, err = os.Stat(temporary)
	must(t, err)
	wantNotes(t, lockDir, 1)
}

// lastLook is a context that a change consults when its temporary is complete.
type lastLook struct {
	context.Context
	look func()
}

func (c lastLook) Err() error {
	c.look()
	return nil
}

func TestAChangeIsNotedWhileItHasATemporary(t *testing.T) {
	lockDir, path := t.TempDir(), scratch(t)
	var noted []byte
	ctx := lastLook{context.Background(), func() { noted, _ = os.ReadFile(notePath(lockDir, path)) }}
	must(t, Change{Path: path, LockDir: lockDir, Content: func(Old) ([]byte, error) { return []byte("new"), nil }}.Apply(ctx))
	if string(noted) != path {
		t.Errorf("the note held %q", noted)
	}
	wantNotes(t, lockDir, 0)
}
