//go:build unix

package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestTheCopyKeepsModesAndOutlivesItsSource(t *testing.T) {
	top, to := t.TempDir(), t.TempDir()
	from := filepath.Join(top, "plugin")
	if err := errors.Join(
		os.MkdirAll(from+"/bin", 0o755), os.MkdirAll(from+"/lib", 0o750), os.MkdirAll(from+"/.git", 0o755),
		os.WriteFile(top+"/built", []byte("binary"), 0o755), os.WriteFile(from+"/lib/key", []byte("key"), 0o400),
		os.Symlink("../built", from+"/plug"), os.Symlink(from+"/lib/key", from+"/bin/inside"), os.Symlink("/bin/sh", from+"/lib/shell"),
		copyPlugin(t.Context(), from, to, "plug"), os.RemoveAll(top),
	); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"plug": "binary", "bin/inside": "key", "lib/key": "key"} {
		if got, err := os.ReadFile(filepath.Join(to, name)); string(got) != want {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	if info, err := os.Stat(to + "/lib/key"); err != nil || info.Mode() != 0o400 {
		t.Errorf("the key is %v, %v", info, err)
	}
	if target, err := os.Readlink(to + "/lib/shell"); !filepath.IsAbs(target) {
		t.Errorf("a link to the system became %q, %v", target, err)
	}
	if _, err := os.Stat(to + "/.git"); err == nil {
		t.Error(".git was copied")
	}
}

func TestWhatCannotBeCopiedIsNamed(t *testing.T) {
	from := t.TempDir()
	if err := errors.Join(syscall.Mkfifo(from+"/pipe", 0o600), os.Mkdir(from+"/below", 0o755)); err != nil {
		t.Fatal(err)
	}
	for to, want := range map[string]string{t.TempDir(): "pipe is not a file", from + "/below": "a folder of its own"} {
		if err := copyPlugin(t.Context(), from, to, "plug"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
