package rewrite

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepSparesWhatIsNoNote(t *testing.T) {
	lockDir := t.TempDir()
	mine := filepath.Join(notesDir(lockDir), "draft.md")
	if err := os.MkdirAll(notesDir(lockDir), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	Sweep(t.Context(), lockDir)
	if _, err := os.Stat(mine); err != nil {
		t.Error(err)
	}
}
