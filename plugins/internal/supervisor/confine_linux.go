package supervisor

import (
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/plugins/internal/sandbox"
)

func newKeeper() *sandbox.Keeper { return &sandbox.Keeper{Owns: owns} }

// owns reports whether the target of a kill(2) is the running command's. A
// process group that has one of its processes has no others.
func owns(target int) bool {
	if target > 0 {
		return descends(target)
	}
	return target < -1 && (descends(-target) || slices.ContainsFunc(members(0), func(p process) bool {
		group, err := unix.Getpgid(p.pid)
		return err == nil && group == -target
	}))
}

// descends reports whether a process or thread is below this process.
func descends(pid int) bool {
	for pid > 1 {
		s, _ := readStat(pid)
		if pid = s.parent; pid == os.Getpid() {
			return true
		}
	}
	return false
}
