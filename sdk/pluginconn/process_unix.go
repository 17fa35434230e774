//go:build unix

package pluginconn

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func killGroup(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when the group is empty
	_ = p.Kill()                              // it may have left the group
}

func writable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
