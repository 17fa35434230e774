//go:build unix

package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLinkModeAndOwnerStay(t *testing.T) {
	target, f := newFile(t, "# note\n"), newFile(t, "")
	must(t, os.Chmod(target.Path, 0o664))
	owner := os.Getuid()
	if owner == 0 {
		owner = 4321
		must(t, os.Chown(target.Path, owner, -1))
	}
	must(t, os.Symlink(target.Path, f.Path))
	_, err := f.Commit(t.Context(), switchOn)
	must(t, err)

	link, err := os.Lstat(f.Path)
	must(t, err)
	info, err := os.Stat(target.Path)
	must(t, err)
	if link.Mode()&fs.ModeSymlink == 0 || info.Mode() != 0o664 || int(info.Sys().(*syscall.Stat_t).Uid) != owner {
		t.Errorf("the link is %v and its target %+v", link.Mode(), info)
	}
	if !strings.Contains(contents(t, target), "enabled = true") {
		t.Errorf("the target holds %q", contents(t, target))
	}
}

func TestDanglingLinkGetsItsTarget(t *testing.T) {
	f := newFile(t, "")
	must(t, os.Symlink("dotfiles/errand.hcl", f.Path))
	_, err := f.Commit(t.Context(), switchOn)
	must(t, err)
	info, err := os.Lstat(filepath.Join(filepath.Dir(f.Path), "dotfiles", "errand.hcl"))
	must(t, err)
	if info.Mode() != 0o600 {
		t.Errorf("the new file is %v", info.Mode())
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	f := newFile(t, "")
	must(t, syscall.Mkfifo(f.Path, 0o600))
	if _, err := f.Commit(t.Context(), switchOn); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("editing a pipe gave %v", err)
	}
}

func TestReadOnlyFileIsWrittenOnlyByRoot(t *testing.T) {
	f := newFile(t, "# note\n")
	must(t, os.Chmod(f.Path, 0o400))
	_, err := f.Commit(t.Context(), switchOn)
	if root := os.Geteuid() == 0; root != (err == nil) || root == (contents(t, f) == "# note\n") {
		t.Errorf("as user %d: %v, and the file holds %q", os.Geteuid(), err, contents(t, f))
	}
}
