//go:build unix

package sdk

import (
	"os"
	"syscall"
)

// pollableStdin returns stdin such that waiting on it holds no thread.
func pollableStdin() *os.File {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin")
}
