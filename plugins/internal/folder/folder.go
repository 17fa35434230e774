// Package folder opens a folder without following a symbolic link, and works on
// names inside it. The host judges a path with its links resolved, so a link met
// here was put in afterward, and leads somewhere that was not judged.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

var (
	// ErrLink means that a part of the path is a symbolic link.
	ErrLink = errors.New("a symbolic link is in the way")
	// ErrNotFolder means that a part of the path that should be a folder is not.
	ErrNotFolder = errors.New("a part of the path is not a folder")
)

// NotRegularError is returned for a folder, pipe or device where a file is wanted.
type NotRegularError struct {
	Mode fs.FileMode
}

func (e *NotRegularError) Error() string { return "it is a " + Kind(e.Mode) }

// Kind names the type of a file in one word.
func Kind(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "directory"
	case mode&fs.ModeSymlink != 0:
		return "symlink"
	case mode&fs.ModeNamedPipe != 0:
		return "pipe"
	case mode&fs.ModeSocket != 0:
		return "socket"
	}
	return "device"
}

// Info describes a file. Two values are equal if they describe the same file and
// nothing that the system keeps track of has changed between them.
type Info struct {
	// Mode holds the type and the nine permission bits.
	Mode fs.FileMode
	Size int64
	// Links is how many names the file has.
	Links uint64

	device, inode     uint64
	modified, changed int64
}

// SameFile reports whether both describe one file, changed or not.
func (i Info) SameFile(other Info) bool { return i.device == other.device && i.inode == other.inode }

// Split returns the folder and the name of an absolute path. A root is "." in itself.
func Split(path string) (dir, name string) {
	path = filepath.Clean(path)
	dir = filepath.Dir(path)
	if dir == path {
		return dir, "."
	}
	return dir, filepath.Base(path)
}

// OpenFile opens the regular file at an absolute path for reading.
func OpenFile(path string) (*os.File, Info, error) {
	dir, name := Split(path)
	f, err := Open(dir)
	if err != nil {
		return nil, Info{}, err
	}
	defer f.Close()
	return f.OpenFile(name, os.O_RDONLY)
}

// Path returns the path by which the folder was opened.
func (f *Folder) Path() string { return f.path }

// OpenFile opens an existing regular file, with [os.O_RDONLY] or [os.O_RDWR].
func (f *Folder) OpenFile(name string, access int) (*os.File, Info, error) {
	// Merely opening a pipe or a device can disturb whoever else uses it.
	if _, err := regular(f.Lstat(name)); err != nil {
		return nil, Info{}, err
	}
	file, err := f.open(name, access)
	if err != nil {
		return nil, Info{}, err
	}
	info, err := regular(Stat(file))
	if err != nil {
		file.Close()
		return nil, Info{}, err
	}
	return file, info, nil
}

func regular(info Info, err error) (Info, error) {
	switch {
	case err != nil || info.Mode.IsRegular():
		return info, err
	case info.Mode&fs.ModeSymlink != 0:
		return info, ErrLink
	}
	return info, &NotRegularError{Mode: info.Mode}
}

// Names returns the names in the folder in no order: all of them, or about the
// first limit if that is positive.
func (f *Folder) Names(limit int) ([]string, error) {
	self, err := f.Self()
	if err != nil {
		return nil, err
	}
	defer self.Close()
	names, err := self.Readdirnames(limit)
	if limit > 0 && len(names) == 0 {
		return nil, nil
	}
	return names, err
}

// Make is like [Open], but makes the folders that are missing. Undo removes
// those again, as far as they are empty; call it after Close.
func Make(path string) (f *Folder, undo func(), err error) {
	f, err = Open(path)
	dir, name := Split(path)
	if !errors.Is(err, fs.ErrNotExist) || name == "." {
		return f, func() {}, err
	}
	parent, undoParent, err := Make(dir)
	if err != nil {
		return nil, nil, err
	}
	undo = undoParent
	err = parent.mkdir(name)
	if err == nil {
		parent.Sync()
		undo = func() {
			if parent, err := Open(dir); err == nil {
				_ = parent.rmdir(name) // fails if someone else has put it to use
				parent.Close()
			}
			undoParent()
		}
	}
	parent.Close()
	if err == nil || errors.Is(err, fs.ErrExist) {
		f, err = Open(path)
	}
	if err != nil {
		undo()
		return nil, nil, err
	}
	return f, undo, nil
}
