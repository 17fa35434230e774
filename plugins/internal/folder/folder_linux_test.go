package folder

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestTheWalkOfOldKernelsFollowsNoLinkEither(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.MkdirAll(root+"/a/b", 0o755), os.WriteFile(root+"/file", nil, 0o644), os.Symlink("a", root+"/link")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]error{
		"/a/b": nil, "/link": unix.ELOOP, "/link/b": unix.ELOOP, "/file": unix.ENOTDIR, "/file/b": unix.ENOTDIR, "/a/c/d": unix.ENOENT,
	} {
		for name, open := range map[string]func(string) (int, error){"openFolder": openFolder, "walk": walk} {
			fd, err := open(root + path)
			if err == nil {
				unix.Close(fd)
			}
			if !errors.Is(err, want) {
				t.Errorf("%s of %s gave %v, want %v", name, path, err, want)
			}
		}
	}
}
