package supervisor

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
)

// adoptsOrphans says that a process whose parent dies becomes its supervisor's child.
const adoptsOrphans = false

func executable() (string, error) { return os.Executable() }

// macOS has none of these.

func adoptOrphans() error                                     { return nil }
func becomeSupervisor() error                                 { return nil }
func signalWhenOrphaned(*syscall.SysProcAttr, syscall.Signal) {}
func widenPipe(int, int) bool                                 { return false }
func letPipeFill(int)                                         {}

// pipe makes a pipe that no child inherits.
func pipe() ([2]int, error) {
	return closeOnExec(func() (pair [2]int, err error) {
		err = unix.Pipe(pair[:])
		return pair, err
	})
}

func newLauncher() *sandbox.Launcher { return new(sandbox.Launcher) }

// anonymousFile returns a file that has no name.
func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "errand-command-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
