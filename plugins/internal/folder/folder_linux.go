package folder

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// O_PATH needs no permission to list the folder.
const folderFlags = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC

func openFolder(path string) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: folderFlags, Resolve: unix.RESOLVE_NO_SYMLINKS})
		return err
	})
	// Kernels before 5.6 lack openat2, and some container runtimes forbid it.
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		return walk(path)
	}
	return fd, err
}

// walk opens a folder one name at a time.
func walk(path string) (int, error) {
	fd, err := unix.Open("/", folderFlags, 0)
	if err != nil {
		return -1, err
	}
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		parent := Folder{fd: fd}
		err := retry(func() (err error) {
			fd, err = unix.Openat(parent.fd, name, folderFlags|unix.O_NOFOLLOW, 0)
			return err
		})
		if errors.Is(err, unix.ENOTDIR) {
			if info, _ := parent.Lstat(name); info.Mode&fs.ModeSymlink != 0 {
				err = unix.ELOOP
			}
		}
		parent.Close()
		if err != nil {
			return -1, err
		}
	}
	return fd, nil
}

func renameNew(fd int, from, to string) error {
	return unix.Renameat2(fd, from, fd, to, unix.RENAME_NOREPLACE)
}

func exchange(fd int, a, b string) error { return unix.Renameat2(fd, a, fd, b, unix.RENAME_EXCHANGE) }

const descriptors = "/proc/self/fd/"

var procMounted = sync.OnceValue(func() bool { return unix.Access(descriptors, unix.X_OK) == nil })

// CreateUnnamed makes a file that vanishes, even if this process is killed,
// unless [Folder.Link] names it. Not every file system can.
func (f *Folder) CreateUnnamed(perm fs.FileMode) (*os.File, error) {
	if !procMounted() {
		return nil, errors.ErrUnsupported
	}
	return f.openAt(".", unix.O_RDWR|unix.O_TMPFILE, perm)
}

// Link gives a file from [Folder.CreateUnnamed] a name that must not be taken.
func (f *Folder) Link(file *os.File, name string) error {
	from := descriptors + strconv.Itoa(int(file.Fd()))
	return retry(func() error { return unix.Linkat(unix.AT_FDCWD, from, f.fd, name, unix.AT_SYMLINK_FOLLOW) })
}
