package history

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/plugins/internal/folder"
)

// moveFolder follows no link, and replaces nothing.
func moveFolder(from, to string) error {
	fromDir, err := openParent(from)
	if err != nil {
		return err
	}
	defer fromDir.Close()
	toDir, err := openParent(to)
	if err != nil {
		return err
	}
	defer toDir.Close()
	return unix.Renameat2(int(fromDir.Fd()), filepath.Base(from), int(toDir.Fd()), filepath.Base(to), unix.RENAME_NOREPLACE)
}

func openParent(path string) (*os.File, error) {
	dir, err := folder.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Self()
}
