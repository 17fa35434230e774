//go:build soak && linux

package soak

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
)

const (
	diskMiB = 128
	// isolated is set in the environment of a run that has a mount namespace of its own.
	isolated = "SOAK_ISOLATED"
)

// TestMain runs the test again in a user and mount namespace, where an ordinary
// user can mount and nothing stays mounted, however the run ends.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) != "" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread() // the signal for a parent's death follows the thread
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if cmd.Start() != nil {
		os.Exit(m.Run())
	}
	_ = cmd.Wait() // the code tells
	os.Exit(cmd.ProcessState.ExitCode())
}

// disk is a small tmpfs. Where none can be mounted it is a plain folder, and a
// limit on the size of files makes writes fail in place of a full disk.
type disk struct {
	dir       string
	unmounted error
	full      bool
}

func newDisk(t *testing.T, dir string) *disk {
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	d := &disk{dir: dir, unmounted: errors.New("no mount namespace")}
	if os.Getenv(isolated) != "" {
		d.unmounted = unix.Mount("soak", dir, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=0700", diskMiB))
	}
	if d.unmounted == nil {
		t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) }) // or it goes with the namespace
	}
	return d
}

func (d *disk) String() string {
	if d.unmounted != nil {
		return fmt.Sprintf("no tmpfs (%v), so a limit on file size stands in for a full disk", d.unmounted)
	}
	return fmt.Sprintf("a tmpfs of %d MiB in a private mount namespace", diskMiB)
}

func (d *disk) ballast() string { return filepath.Join(d.dir, "ballast") }

// fill leaves at most that many bytes free.
func (d *disk) fill(spare int64) error {
	d.full = true
	if d.unmounted != nil {
		limitFileSize(uint64(spare))
		return nil
	}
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
	if d.unmounted == nil {
		return os.Remove(d.ballast())
	}
	// A process that was being started has inherited the limit, so go round again.
	for changed := true; changed; {
		changed = limitFileSize(math.MaxUint64)
	}
	return nil
}

// limitFileSize sets the limit of every descendant, and reports whether that changed any.
func limitFileSize(bytes uint64) (changed bool) {
	for _, pid := range testkit.Descendants(os.Getpid()) {
		var limit unix.Rlimit
		if unix.Prlimit(pid, unix.RLIMIT_FSIZE, nil, &limit) == nil && limit.Cur != min(bytes, limit.Max) {
			limit.Cur = min(bytes, limit.Max)
			changed = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil) == nil || changed
		}
	}
	return changed
}
