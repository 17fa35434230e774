//go:build unix

package sandbox

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
)

// NewTempParent names a folder in base for the temporary folders of one [Launcher].
func NewTempParent(base string) string { return path.Join(base, "errand-tmp-"+randomName()) }

// randomName is short because the path of a socket in the folder has a limit.
func randomName() string { return strconv.FormatUint(rand.Uint64N(1<<41), 36) }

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
