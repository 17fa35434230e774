package changeset

import (
	"errors"
	"io/fs"
	"os"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/internal/folder"
)

// Permissions are the bits of a mode that chmod sets.
const Permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// Entry is what was at a path at one moment. The zero Entry is nothing.
type Entry struct {
	Exists bool
	Mode   fs.FileMode
	Stamp  filestamp.Stamp
}

// Look describes what is at an absolute path. It follows no link, so there is
// nothing below a link, just as there is nothing below a file.
func Look(path string) (Entry, error) {
	var entry Entry
	err := inParent(path, func(dir *os.Root, name string) (err error) {
		entry, err = look(dir, name)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, folder.ErrLink) || errors.Is(err, folder.ErrNotFolder) {
		return Entry{}, nil
	}
	return entry, err
}

func look(dir *os.Root, name string) (Entry, error) {
	info, err := dir.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return Entry{}, nil
	}
	if err != nil {
		return Entry{}, err
	}
	return Entry{Exists: true, Mode: info.Mode(), Stamp: filestamp.Of(info)}, nil
}

// matches reports whether now is the same thing as e, with the same content. It
// leaves out the time of the last status change, which a swap itself moves when
// two paths are hard links of one file.
func (e Entry) matches(now Entry) bool {
	if e.Exists != now.Exists || e.Mode.Type() != now.Mode.Type() || e.Stamp.Inode != now.Stamp.Inode {
		return false
	}
	return e.Mode.IsDir() || e.Stamp.Size == now.Stamp.Size && e.Stamp.Modified == now.Stamp.Modified
}

// inParent calls do with the open folder that holds path, and the name in it.
func inParent(path string, do func(dir *os.Root, name string) error) error {
	parent, name := folder.Split(path)
	dir, err := folder.OpenRoot(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir, name)
}

// chmod sets the permissions of what is at path, unless that is a link.
func chmod(path string, mode fs.FileMode) error {
	return inParent(path, func(dir *os.Root, name string) error {
		now, err := look(dir, name)
		if err != nil {
			return err
		}
		if now.Mode&fs.ModeSymlink != 0 {
			return folder.ErrLink
		}
		return dir.Chmod(name, mode&Permissions)
	})
}

// removeAll removes a temporary, which may hold read-only folders.
func removeAll(dir *os.Root, name string) error {
	if dir.RemoveAll(name) == nil {
		return nil
	}
	_ = fs.WalkDir(dir.FS(), name, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = dir.Chmod(path, 0o700) // if this fails, so does the removal
		}
		return nil
	})
	return dir.RemoveAll(name)
}
