//go:build unix

package cli

import (
	"io/fs"
	"os"
	"syscall"
)

// pollableStdin returns stdin such that waiting for it holds no thread, which
// spares every call a hand-over between threads. A terminal is left alone, since
// the shell shares its mode, and so is a socket that is also stdout.
func pollableStdin() (stdin *os.File, restore func()) {
	in, inErr := os.Stdin.Stat()
	out, outErr := os.Stdout.Stat()
	if inErr != nil || outErr != nil || in.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) == 0 || os.SameFile(in, out) || syscall.SetNonblock(syscall.Stdin, true) != nil {
		return os.Stdin, func() {}
	}
	return os.NewFile(uintptr(syscall.Stdin), "stdin"), func() { _ = syscall.SetNonblock(syscall.Stdin, false) }
}
