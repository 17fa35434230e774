package rewrite

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/errand/errand/plugins/internal/folder"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// scratch returns the path of a file that holds "old", alone in its folder.
func scratch(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	path := filepath.Join(dir, "f")
	must(t, err, os.WriteFile(path, []byte("old"), 0o644))
	return path
}

func write(t *testing.T, path string, strategy Strategy, content string) error {
	return Change{Path: path, Strategy: strategy, LockDir: t.TempDir(), Content: func(Old) ([]byte, error) {
		return []byte(content), nil
	}}.Apply(t.Context())
}

// alone fails unless the file holds want, and its folder nothing else.
func alone(t *testing.T, path, want string) {
	t.Helper()
	got, readErr := os.ReadFile(path)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, readErr, err)
	if string(got) != want || len(entries) != 1 {
		t.Errorf("the file holds %.40q, want %q, and its folder %v", got, want, entries)
	}
}

func TestAnOutsideWriteIsNotLost(t *testing.T) {
	for _, strategy := range []Strategy{Careful, Replace, InPlace} {
		for _, how := range []string{"overwrite", "rename", "create"} {
			path := scratch(t)
			info, err := os.Stat(path)
			must(t, err)
			if how == "create" {
				must(t, os.Remove(path))
			}
			err = Change{Path: path, Strategy: strategy, LockDir: t.TempDir(), Content: func(Old) ([]byte, error) {
				if how == "rename" {
					must(t, os.WriteFile(path+"~", []byte("own"), 0o644), os.Rename(path+"~", path))
				} else {
					must(t, os.WriteFile(path, []byte("own"), 0o644), os.Chtimes(path, info.ModTime(), info.ModTime()))
				}
				return []byte("new"), nil
			}}.Apply(t.Context())
			if !errors.Is(err, ErrChanged) {
				t.Errorf("%q after an outside %s gave %v", strategy, how, err)
			}
			alone(t, path, "own")
		}
	}
}

func TestACanceledChangeIsNotMade(t *testing.T) {
	path := scratch(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Change{Path: path, LockDir: t.TempDir(), Content: func(Old) ([]byte, error) { cancel(); return nil, nil }}.Apply(ctx)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	alone(t, path, "old")
}

func TestTheNextWriteRemovesWhatAKilledOneLeft(t *testing.T) {
	path := scratch(t)
	must(t, os.WriteFile(filepath.Join(filepath.Dir(path), temporaryName("f")), []byte("half"), 0o600), write(t, path, Careful, "new"))
	alone(t, path, "new")
}

// This is the way of file systems that have no unnamed files.
func TestANamedTemporary(t *testing.T) {
	path := scratch(t)
	dir, err := folder.Open(filepath.Dir(path))
	must(t, err)
	defer dir.Close()
	finish := func(how func(*temporary) error) error {
		temp := &temporary{dir: dir, target: "f"}
		must(t, temp.createNamed(0o644))
		defer temp.discard()
		_, err := temp.file.WriteString("new")
		must(t, err)
		return how(temp)
	}
	if err := finish((*temporary).createTarget); !errors.Is(err, fs.ErrExist) {
		t.Errorf("taking a name in use gave %v", err)
	}
	alone(t, path, "old")
	must(t, finish(func(temp *temporary) error { return temp.rename(dir.Rename) }))
	alone(t, path, "new")
	must(t, os.Remove(path), finish((*temporary).createTarget))
	alone(t, path, "new")
}

func TestTheFallbackLockExcludesOthers(t *testing.T) {
	locks := filepath.Join(t.TempDir(), "locks")
	release, err := lockFallback(t.Context(), "folder", locks)
	must(t, err)
	ctx, cancel := context.WithTimeoutCause(t.Context(), 20*time.Millisecond, ErrBusy)
	defer cancel()
	if _, err := lockFallback(ctx, "FOLDER", locks); !errors.Is(err, ErrBusy) {
		t.Errorf("a second taker got %v", err)
	}
	release()
	release, err = lockFallback(t.Context(), "folder", locks)
	must(t, err)
	release()
}
