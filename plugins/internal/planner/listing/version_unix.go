//go:build unix

package listing

import (
	"errors"

	"golang.org/x/sys/unix"
)

func versionOf(path string) (version, error) {
	var stat unix.Stat_t
	err := unix.Stat(path, &stat)
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
		return version{}, nil
	}
	return version{inode: stat.Ino, changed: stat.Ctim.Nano()}, err
}
