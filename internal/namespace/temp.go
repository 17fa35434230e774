package namespace

import (
	"io/fs"
	"os"
	"path"
)

// RemoveTemp removes a temporary folder whatever modes a command left in it,
// and follows no link out of it.
func RemoveTemp(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	// Go's module cache, for one, makes its folders read-only.
	root, err := os.OpenRoot(path.Dir(dir))
	if err != nil {
		return
	}
	defer root.Close()
	if info, err := root.Lstat(path.Base(dir)); err != nil || !info.IsDir() {
		return
	}
	_ = fs.WalkDir(root.FS(), path.Base(dir), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = root.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // what is left is for the system's own cleaning
}
