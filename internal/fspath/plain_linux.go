package fspath

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// resolvePlain has the kernel confirm, in one call however deep the path is,
// that it holds no link.
func resolvePlain(name string) (Path, bool) {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		// After a missing folder, `..` could lead back to a link that the kernel did not reach.
		return Path{Target: path.Clean(name)}, errors.Is(err, unix.ENOENT) && !strings.Contains(name, "/..")
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil {
		return Path{}, false
	}
	p := Path{Target: path.Clean(name)}
	p.describe(&stat)
	return p, true
}
