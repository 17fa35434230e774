//go:build unix

package cli

import (
	"strings"

	"golang.org/x/sys/unix"
)

// terminalDevice opens as the terminal that this process belongs to.
const terminalDevice = "/dev/tty"

func signalNumber(name string) int {
	return int(unix.SignalNum("SIG" + strings.TrimPrefix(name, "SIG")))
}
