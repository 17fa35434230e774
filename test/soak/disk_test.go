//go:build soak && linux

package soak

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

const diskMiB = 384

// disk is a small tmpfs.
type disk struct {
	dir  string
	full bool
}

func newDisk(t *testing.T, dir string) *disk {
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := unix.Mount("soak", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=0700", diskMiB)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) }) // or it goes with the namespace
	return &disk{dir: dir}
}

func (d *disk) ballast() string { return filepath.Join(d.dir, "ballast") }

// fill leaves at most that many bytes free.
func (d *disk) fill(spare int64) error {
	d.full = true
	file, err := os.Create(d.ballast())
	if err != nil {
		return err
	}
	defer file.Close()
	var size int64
	for step := int64(16 << 20); step >= 4<<10; {
		switch err := unix.Fallocate(int(file.Fd()), 0, size, step); {
		case err == nil:
			size += step
		case errors.Is(err, unix.ENOSPC):
			step /= 16
		case !errors.Is(err, unix.EINTR):
			return err
		}
	}
	return file.Truncate(max(0, size-spare))
}

func (d *disk) free() error {
	d.full = false
	return os.Remove(d.ballast())
}
