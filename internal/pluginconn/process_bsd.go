//go:build unix && !linux

package pluginconn

import (
	"os"
	"syscall"
)

// processAttributes keeps Ctrl-C at the terminal away from the plugin.
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

func awaitExit(*os.Process) bool { return false }
