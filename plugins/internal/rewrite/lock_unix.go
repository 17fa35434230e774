//go:build unix

package rewrite

import (
	"errors"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/plugins/internal/folder"
)

// folderLock returns a function that waits for the lock on the folder itself,
// which hosts share whatever their user or state folder. It must be called, and
// may outlive dir.
func folderLock(dir *folder.Folder) (wait func() (release func(), err error)) {
	self, err := dir.Self()
	return func() (func(), error) {
		if err != nil {
			return nil, err
		}
		for {
			err := unix.Flock(int(self.Fd()), unix.LOCK_EX)
			switch {
			case err == nil:
				return func() { self.Close() }, nil
			case !errors.Is(err, unix.EINTR):
				self.Close()
				return nil, err
			}
		}
	}
}
