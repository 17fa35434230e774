//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// newLock locks the folder, which outlives the rename and leaves no lock file among the operator's dotfiles.
func newLock(target string) *flock.Flock {
	return flock.New(filepath.Dir(target), flock.SetFlag(os.O_RDONLY))
}

// keepOwner stops an edit under sudo from taking the file from its user. Only
// root may give a file away, and anyone else who could write it may keep it.
func keepOwner(file *os.File, old fs.FileInfo) {
	stat := old.Sys().(*syscall.Stat_t)
	if file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}
