package pluginconn

import (
	"os"
	"syscall"
)

// processAttributes keeps Ctrl-C at the console away from the plugin.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func awaitExit(*os.Process) bool { return false }

func killGroup(p *os.Process) {
	_ = p.Kill() // fails when it has ended
}
