package folder

import "golang.org/x/sys/unix"

func openFolder(path string) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW_ANY|unix.O_CLOEXEC, 0)
		return err
	})
	return fd, err
}

func renameNew(fd int, from, to string) error {
	return unix.RenameatxNp(fd, from, fd, to, unix.RENAME_EXCL)
}

func exchange(fd int, a, b string) error { return unix.RenameatxNp(fd, a, fd, b, unix.RENAME_SWAP) }
