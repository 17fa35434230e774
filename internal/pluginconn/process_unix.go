//go:build unix

package pluginconn

import (
	"os"
	"syscall"
)

func killGroup(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // fails when the group is empty
	_ = p.Kill()                              // it may have left the group
}
