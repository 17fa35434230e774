package supervisor

import (
	"math"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/timerslack"
)

// adoptsOrphans says that a process whose parent dies becomes its supervisor's child.
const adoptsOrphans = true

// executable is this binary, even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func becomeSupervisor() error {
	// Otherwise top would call it "exe".
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0)
	// What the host inherited by accident is not for commands.
	if unix.CloseRange(controlFD, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) != nil {
		for _, fd := range numberedEntries("/proc/self/fd") {
			if fd >= controlFD {
				unix.CloseOnExec(fd)
			}
		}
	}
	return adoptOrphans()
}

// signalWhenOrphaned has a child signaled when the thread that starts it ends.
func signalWhenOrphaned(attr *syscall.SysProcAttr, signal syscall.Signal) { attr.Pdeathsig = signal }

// pipe makes a pipe that no child inherits.
func pipe() (pair [2]int, err error) {
	err = unix.Pipe2(pair[:], unix.O_CLOEXEC)
	return pair, err
}

// letPipeFill sleeps, unless fd becomes readable, which saves a writer from waking
// this process for every write. At a gigabyte a second it fills a fifth of a wide
// pipe, so the sleep must not run over by much.
func letPipeFill(fd int) {
	const sleep = 200 * time.Microsecond
	timerslack.RestoreThread()
	_, _ = unix.Ppoll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, new(unix.NsecToTimespec(int64(sleep))), nil)
}

// widenPipe asks for a larger pipe, and reports whether it got one.
func widenPipe(fd, size int) bool {
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, size)
	return err == nil
}

// anonymousFile returns a file that has no name.
func anonymousFile() (*os.File, error) {
	fd, err := unix.MemfdCreate("command", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), "command"), nil
}
