//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"
)

// isolated is set in the environment of a run that has namespaces of its own.
const isolated = "SOAK_ISOLATED"

// TestMain runs the test again in mount and network namespaces. There an
// ordinary user can mount, every port is the soak's own, and nothing stays
// behind, however the run ends.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == serveArgument {
		serveInSandbox()
	}
	if os.Getenv(isolated) != "" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread() // the signal for a parent's death follows the thread
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolated+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS | syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(os.Stderr, "The soak needs user namespaces, and `errand doctor` says how to get them:", err)
		os.Exit(1)
	}
	_ = cmd.Wait() // the code tells
	os.Exit(cmd.ProcessState.ExitCode())
}
