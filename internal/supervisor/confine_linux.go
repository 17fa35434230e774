package supervisor

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
)

func newLauncher() *sandbox.Launcher { return &sandbox.Launcher{Owns: owns} }

// owns reports whether the target of a kill(2) is the running command's. A
// process group that holds one of the command's processes holds no unrelated one.
func owns(target int) bool {
	if target > 0 {
		return descends(target)
	}
	return target < -1 && (descends(-target) || slices.ContainsFunc(descendants(0), func(p process) bool {
		group, err := unix.Getpgid(p.pid)
		return err == nil && group == -target
	}))
}

// descends reports whether a process or thread is below this process.
func descends(pid int) bool {
	for pid > 1 {
		s, _ := readStat(pid)
		pid = s.parent
		if pid == os.Getpid() {
			return true
		}
	}
	return false
}
