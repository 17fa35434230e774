package ripgrep

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// confine keeps a console window from flashing up under a desktop app.
func confine(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
}
