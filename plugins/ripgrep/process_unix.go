//go:build unix

package ripgrep

import (
	"os/exec"
	"syscall"
)

// confine gives rg a process group and cancels the whole of it, because a
// version manager's rg is a script that starts the real one.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
