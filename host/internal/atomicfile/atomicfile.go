// Package atomicfile replaces an operator's file in one step, keeping its mode
// and owner, and the link that leads to it.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/errand/errand/internal/fspath"
)

// lockWait is long enough for another edit to start its plugins and run its policy's tests.
const lockWait = time.Minute

// Prepare returns the file that path leads to, which may be missing, and
// makes its folder. Renaming over a symbolic link would replace the link.
func Prepare(path string) (target string, err error) {
	path, err = filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := fspath.Resolve(path, false)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if info, err := os.Lstat(resolved.Target); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", resolved.Target)
	}
	return resolved.Target, os.MkdirAll(filepath.Dir(resolved.Target), 0o700)
}

// Lock waits until no other errand is changing target.
func Lock(ctx context.Context, target string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	l := newLock(target)
	if _, err := l.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another errand is still changing %s: try again when it has finished", target)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", target, err)
	}
	return func() { _ = l.Close() }, nil
}

// Replace puts data in the place of target, with its mode and owner,
// unless lastCheck objects just before the rename.
func Replace(target string, data []byte, lastCheck func() error) (err error) {
	old, err := statWritable(target)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".errand-edit-*")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = temp.Close()
			_ = os.Remove(temp.Name())
		}
	}()
	if _, err := temp.Write(data); err != nil {
		return err
	}
	if old != nil {
		keepOwner(temp, old)
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := lastCheck(); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), target); err != nil {
		return err
	}
	syncFolder(filepath.Dir(target))
	return nil
}

// statWritable honors a read-only file, which a rename would replace regardless. It returns nil for a missing one.
func statWritable(path string) (fs.FileInfo, error) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

// syncFolder makes a rename survive a power cut, where the system can. The change is in force either way.
func syncFolder(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
