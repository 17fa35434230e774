package atomicfile

import (
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

// newLock uses a file beside the target, since Windows cannot lock a folder.
func newLock(target string) *flock.Flock {
	return flock.New(target + ".lock")
}

// keepOwner has nothing to do: a new file takes its permissions from the folder.
func keepOwner(*os.File, fs.FileInfo) {}
