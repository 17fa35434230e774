//go:build unix

package sdk

import (
	"os"
	"syscall"
)

// lifelineFile returns stdin such that waiting on it holds no thread.
func lifelineFile() *os.File {
	if syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(syscall.Stdin), "lifeline")
}
