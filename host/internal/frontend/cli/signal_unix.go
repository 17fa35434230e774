//go:build unix

package cli

import (
	"strings"

	"golang.org/x/sys/unix"
)

func signalNumber(name string) int {
	return int(unix.SignalNum("SIG" + strings.TrimPrefix(name, "SIG")))
}
