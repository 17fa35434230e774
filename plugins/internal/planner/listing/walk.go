package listing

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
)

// Walk returns the files below root that keep accepts, relative to root. It
// enters the folders that keep accepts, and follows no link. Two calls with the
// same root and key must accept the same entries.
func (l *Lister) Walk(root, key string, keep func(rel string, isDir bool) bool) ([]string, bool) {
	return l.once([]string{"walk", root, key}, func() ([]string, bool) {
		var files []string
		for pending := []string{"."}; len(pending) > 0; pending = pending[1:] {
			// The final separator keeps a pipe from blocking the open.
			entries, err := os.ReadDir(join(root, pending[0]) + string(filepath.Separator))
			l.spent += len(entries)
			unreadable := errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) // also to the command
			if err != nil && !unreadable || l.spent > budget || l.ctx.Err() != nil {
				return nil, false
			}
			for _, entry := range entries {
				rel := path.Join(pending[0], entry.Name())
				switch {
				case !keep(rel, entry.IsDir()):
				case entry.IsDir():
					pending = append(pending, rel)
				default:
					files = append(files, rel)
				}
			}
		}
		return files, true
	})
}
