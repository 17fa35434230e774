package supervisor

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// awaitChild waits until the leader can be reaped, and leaves it so.
func awaitChild(leader int) {
	queue, err := unix.Kqueue()
	if err == nil {
		defer closeAll(queue)
		exit := []unix.Kevent_t{{Ident: uint64(leader), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}}
		_, err = unix.Kevent(queue, exit, nil, nil)
		if err == nil {
			_, err = unix.Kevent(queue, nil, exit, nil)
		}
	}
	if err != nil {
		time.Sleep(time.Millisecond) // the caller checks for an exit, and calls again
	}
}

// descendants lists the live processes in the leader's session, and their
// descendants. One that has left the session and lost its parent is out of sight.
func descendants(leader int) []process {
	const running, zombie = 2, 5
	table, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil
	}
	var found []process
	outside := map[int][]process{} // by parent
	for i := range table {
		info := &table[i]
		if info.Proc.P_stat == zombie || info.Proc.P_pid <= 1 {
			continue
		}
		p := process{pid: int(info.Proc.P_pid), startTime: startTimeOf(info), busy: info.Proc.P_stat == running}
		session, err := unix.Getsid(p.pid)
		switch {
		case err != nil || session != leader:
			outside[int(info.Eproc.Ppid)] = append(outside[int(info.Eproc.Ppid)], p)
		case p.pid == leader:
			found = append([]process{p}, found...)
		default:
			found = append(found, p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, outside[found[i].pid]...)
	}
	return found
}

func startTimeOf(info *unix.KinfoProc) uint64 { return uint64(info.Proc.P_starttime.Nano()) }

// signal signals p, unless another process has taken its ID since it was listed.
func (p process) signal(signals ...syscall.Signal) {
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", p.pid); err != nil || startTimeOf(info) != p.startTime {
		return
	}
	for _, signal := range signals {
		_ = unix.Kill(p.pid, signal) // what cannot be signaled is counted as a survivor
	}
}

// killChildren has nothing to add to descendants here: the leader is the only child.
func killChildren() {}

// killOrphans kills what a dead supervisor has left of a command, and returns the IDs.
func killOrphans(leader int, _ func(pid int) bool) (killed []int) {
	if leader == 0 {
		return nil
	}
	for _, p := range descendants(leader) {
		killed = append(killed, p.pid)
		p.signal(unix.SIGKILL)
	}
	return killed
}
