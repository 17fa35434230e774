//go:build unix

package supervisor

import (
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// supervisors holds the IDs of this process's supervisors until they are
// reaped, to tell them from the orphans that a killed one leaves.
var supervisors = struct {
	sync.Mutex
	ids map[int]bool
}{ids: map[int]bool{}}

// child is the ID of a supervisor that is a child of this process.
type child int

// spawnSelf is the [Spawner] that runs this binary as a child.
func spawnSelf(control, lifeline int) (Process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	return spawnChild(path, control, lifeline)
}

// SpawnFor starts a supervisor as a child of this process, on behalf of another.
// Program is a descriptor of that one's binary, so that the two ends of the
// control socket are of one version. It needs Linux.
func SpawnFor(program, control, lifeline int) (Process, error) {
	return spawnChild("/proc/self/fd/5", control, lifeline, program)
}

// spawnChild gives the supervisor files as descriptors 3 and up.
func spawnChild(path string, files ...int) (Process, error) {
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	attr := &syscall.ProcAttr{
		Dir:   "/",
		Files: []uintptr{null.Fd(), null.Fd(), null.Fd()},
		// With GOMAXPROCS=1, Go's monitor thread would wake for every blocking call.
		// See sandbox.Launcher for why preemption by signal is off.
		Env: []string{"GOMAXPROCS=2", "GOGC=25", "GODEBUG=asyncpreemptoff=1", parentVariable + "=" + strconv.Itoa(os.Getpid())},
		// In a session of its own, it gets no signal that is sent to the host's group.
		Sys: &syscall.SysProcAttr{Setsid: true},
	}
	for _, fd := range files {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	// A suspended supervisor has to run to see that its parent has died.
	signalWhenOrphaned(attr.Sys, unix.SIGCONT)
	supervisors.Lock()
	defer supervisors.Unlock()
	pid, err := syscall.ForkExec(path, []string{processName}, attr)
	if err != nil {
		return nil, err
	}
	supervisors.ids[pid] = true
	return child(pid), nil
}

func (c child) Signal(signal syscall.Signal) { _ = unix.Kill(int(c), signal) }

func (c child) Wait(leader int) (orphans int) {
	var status syscall.WaitStatus
	_, _ = ignoringEINTR(func() (int, error) { return syscall.Wait4(int(c), &status, 0, nil) })
	supervisors.Lock()
	delete(supervisors.ids, int(c))
	supervisors.Unlock()
	if status.ExitStatus() == 0 {
		return 0
	}
	seen := map[int]bool{}
	pollUntil(killTime, func() bool {
		supervisors.Lock()
		defer supervisors.Unlock()
		killed := killOrphans(leader, func(pid int) bool { return supervisors.ids[pid] })
		for _, pid := range killed {
			seen[pid] = true
		}
		return len(killed) == 0
	})
	return len(seen)
}
