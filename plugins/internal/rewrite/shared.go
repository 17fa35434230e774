package rewrite

import (
	"context"
	"os"

	"github.com/errand/errand/plugins/internal/folder"
)

// LockFolder takes the lock that [Change.Apply] holds while it changes a file of
// the folder at path. Hold one such lock at a time: folders may share one.
func LockFolder(ctx context.Context, path, lockDir string) (unlock func(), err error) {
	dir, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return lock(ctx, dir, lockDir)
}

// RequireNoWriter gives a [*LossError] if another program keeps the file at path
// open for writing.
func RequireNoWriter(path string) error {
	parent, name := folder.Split(path)
	dir, err := folder.Open(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	if staysOpenForWriting(dir, name) {
		return errOpenForWriting
	}
	return nil
}

// Inherit gives a new file the owner, extended attributes and mode of the file
// at path. Unless the strategy is [Replace], losing any gives a [*LossError], and
// so does another program that keeps the file open for writing.
func Inherit(path string, to *os.File, strategy Strategy) error {
	parent, name := folder.Split(path)
	dir, err := folder.Open(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	if strategy != Replace && staysOpenForWriting(dir, name) {
		return errOpenForWriting
	}
	return inherit(dir, name, to, strategy == Replace)
}
