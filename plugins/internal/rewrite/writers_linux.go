package rewrite

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// hasWriters reports whether any process is known to have a file open for writing.
// The kernel refuses a read lease on such a file. It answers only the file's owner.
func hasWriters(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) // closing the file would release it too
		return false
	}
	var fs unix.Statfs_t
	if !errors.Is(err, unix.EAGAIN) || unix.Fstatfs(int(file.Fd()), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return false // these also refuse a lease that the server has not granted
	}
	return true
}
