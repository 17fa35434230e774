//go:build unix

package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Folder is an open folder. It stays the same one whatever becomes of its path.
type Folder struct {
	path string
	fd   int
}

// Open opens the folder at an absolute path.
func Open(path string) (*Folder, error) {
	fd, err := openFolder(path)
	if err != nil {
		return nil, translate(err)
	}
	return &Folder{path: path, fd: fd}, nil
}

// Close releases the folder.
func (f *Folder) Close() { _ = unix.Close(f.fd) }

// Lstat describes a name in the folder.
func (f *Folder) Lstat(name string) (Info, error) {
	var st unix.Stat_t
	err := retry(func() error { return unix.Fstatat(f.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW) })
	return newInfo(&st), err
}

// Stat describes an open file.
func Stat(file *os.File) (Info, error) {
	var st unix.Stat_t
	err := retry(func() error { return unix.Fstat(int(file.Fd()), &st) })
	return newInfo(&st), err
}

// Self opens the folder itself, to list or lock it.
func (f *Folder) Self() (*os.File, error) { return f.openAt(".", unix.O_RDONLY|unix.O_DIRECTORY, 0) }

// Create makes a file that must not exist yet.
func (f *Folder) Create(name string, perm fs.FileMode) (*os.File, error) {
	return f.openAt(name, unix.O_RDWR|unix.O_CREAT|unix.O_EXCL, perm)
}

// Writable returns the reason why this process may not write to a file, if any.
func (f *Folder) Writable(name string) error {
	return retry(func() error { return unix.Faccessat(f.fd, name, unix.W_OK, 0) })
}

// Rename gives a file another name in the folder, in place of what has that name.
func (f *Folder) Rename(from, to string) error {
	return retry(func() error { return unix.Renameat(f.fd, from, f.fd, to) })
}

// RenameNew is like [Folder.Rename], but fails if the name is taken.
func (f *Folder) RenameNew(from, to string) error {
	err := retry(func() error { return renameNew(f.fd, from, to) })
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, unix.EINVAL) {
		return err
	}
	if _, err := f.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return f.Rename(from, to)
}

// Exchange makes two files trade names in one step. Where the file system cannot,
// the error is [errors.ErrUnsupported].
func (f *Folder) Exchange(a, b string) error {
	err := retry(func() error { return exchange(f.fd, a, b) })
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// Remove removes a name that is not a folder.
func (f *Folder) Remove(name string) error {
	return retry(func() error { return unix.Unlinkat(f.fd, name, 0) })
}

// Sync makes changes to the folder's names durable, where the file system can.
// They have taken effect either way, so there is no failure to report.
func (f *Folder) Sync() {
	if self, err := f.Self(); err == nil {
		_ = self.Sync()
		self.Close()
	}
}

func (f *Folder) mkdir(name string) error {
	return retry(func() error { return unix.Mkdirat(f.fd, name, 0o777) })
}

func (f *Folder) rmdir(name string) error {
	return retry(func() error { return unix.Unlinkat(f.fd, name, unix.AT_REMOVEDIR) })
}

// open does not wait, in case the name has just become a pipe.
func (f *Folder) open(name string, access int) (*os.File, error) {
	return f.openAt(name, access|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
}

func (f *Folder) openAt(name string, flags int, perm fs.FileMode) (*os.File, error) {
	var fd int
	if err := retry(func() (err error) {
		fd, err = unix.Openat(f.fd, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm))
		return err
	}); err != nil {
		return nil, translate(err)
	}
	return os.NewFile(uintptr(fd), filepath.Join(f.path, name)), nil
}

func newInfo(st *unix.Stat_t) Info {
	mode := fs.FileMode(st.Mode & 0o777)
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFIFO:
		mode |= fs.ModeNamedPipe
	case unix.S_IFSOCK:
		mode |= fs.ModeSocket
	default:
		mode |= fs.ModeDevice
	}
	return Info{
		Mode: mode, Size: st.Size, inode: st.Ino, modified: st.Mtim.Nano(), changed: st.Ctim.Nano(),
		Links: uint64(st.Nlink), device: uint64(st.Dev), //nolint:unconvert // Their types differ between systems.
	}
}

func translate(err error) error {
	switch {
	case errors.Is(err, unix.ELOOP):
		return ErrLink
	case errors.Is(err, unix.ENOTDIR):
		return ErrNotFolder
	}
	return err
}

// retry repeats a call that a signal interrupted, as happens on network and FUSE
// file systems.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
