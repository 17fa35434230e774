package state

import (
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sys/unix"
)

// inspect gives fs.ErrNotExist for a process that is gone.
func inspect(pid int) (process, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if errors.Is(err, unix.EIO) || errors.Is(err, unix.ESRCH) {
		err = fs.ErrNotExist // x/sys reports the kernel's empty answer as EIO
	}
	if err != nil {
		return process{}, fmt.Errorf("inspect process %d: %w", pid, err)
	}
	return process{pid: pid, parent: int(info.Eproc.Ppid), started: uint64(info.Proc.P_starttime.Nano())}, nil
}
