//go:build unix

package supervisor

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
)

// stopTimeout is how long a supervisor has to stop its command and exit.
const stopTimeout = settleTime + gracePeriod + killTime + time.Second

// supervisors holds the IDs of this process's supervisors until they are
// reaped, to tell them from the orphans that a killed one leaves.
var supervisors = struct {
	sync.Mutex
	ids map[int]bool
}{ids: map[int]bool{}}

// handle is the plugin's end of one supervisor.
type handle struct {
	pid     int
	control channel
	// lifeline is a socket that carries no data. The supervisor stops when it
	// closes, which it also does if the plugin is killed.
	lifeline int
	// leader is the running command's process ID, if that was acknowledged.
	leader int
	// tempParents maps a folder for temporary files to the supervisor's own in
	// it. Both ends know them, so that either can remove them if the other is killed.
	tempParents map[string]string
}

func spawn() (_ *handle, err error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	if err := adoptOrphans(); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()

	var ours []int
	files := []uintptr{null.Fd(), null.Fd(), null.Fd()}
	defer func() {
		if err != nil {
			closeAll(ours...)
		}
	}()
	for range 2 {
		pair, err := closeOnExec(func() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
		if err != nil {
			return nil, err
		}
		defer closeAll(pair[1])
		ours, files = append(ours, pair[0]), append(files, uintptr(pair[1]))
	}
	h := &handle{control: channel{fd: ours[0]}, lifeline: ours[1], tempParents: map[string]string{}}
	// A large request to a suspended supervisor would otherwise block for good.
	if err := unix.SetsockoptTimeval(h.control.fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, new(unix.NsecToTimeval(int64(stopTimeout)))); err != nil {
		return nil, err
	}

	attr := &syscall.ProcAttr{
		Dir:   "/",
		Files: files,
		// With GOMAXPROCS=1, Go's monitor thread would wake for every blocking call.
		// See sandbox.Launcher for why preemption by signal is off.
		Env: []string{"GOMAXPROCS=2", "GOGC=25", "GODEBUG=asyncpreemptoff=1"},
		// A session of its own keeps a signal to the host's group from it.
		Sys: &syscall.SysProcAttr{Setsid: true},
	}
	// A suspended supervisor has to run to see that the plugin has died.
	signalWhenOrphaned(attr.Sys, unix.SIGCONT)
	supervisors.Lock()
	defer supervisors.Unlock()
	if h.pid, err = syscall.ForkExec(path, []string{processName}, attr); err != nil {
		return nil, err
	}
	supervisors.ids[h.pid] = true
	return h, nil
}

// closeOnExec makes a pair of descriptors that no child inherits.
func closeOnExec(open func() ([2]int, error)) ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := open()
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	return pair, err
}

func (h *handle) tempParent(base string) string {
	if h.tempParents[base] == "" {
		h.tempParents[base] = sandbox.NewTempParent(base)
	}
	return h.tempParents[base]
}

// signal signals the supervisor, whose ID is safe to use until shutdown reaps it.
func (h *handle) signal(signal syscall.Signal) { _ = unix.Kill(h.pid, signal) }

// interrupt tells the supervisor to stop its command, report and exit.
func (h *handle) interrupt() {
	_ = unix.Shutdown(h.lifeline, unix.SHUT_RDWR) // it fails when the supervisor is gone already
	h.signal(unix.SIGCONT)
}

// shutdown ends and reaps the supervisor, and kills what it left if it was killed
// itself. It returns the number of processes killed that way.
func (h *handle) shutdown() (orphans int) {
	h.interrupt()
	defer closeAll(h.control.fd, h.lifeline)
	if !h.exitsWithin(stopTimeout) {
		h.signal(unix.SIGKILL)
	}
	var status syscall.WaitStatus
	_, _ = ignoringEINTR(func() (int, error) { return syscall.Wait4(h.pid, &status, 0, nil) })
	supervisors.Lock()
	delete(supervisors.ids, h.pid)
	supervisors.Unlock()
	if status.ExitStatus() == 0 {
		return 0
	}
	return h.cleanUp()
}

// cleanUp does what a supervisor would have done, had it not been killed.
func (h *handle) cleanUp() (orphans int) {
	seen := map[int]bool{}
	pollUntil(killTime, func() bool {
		supervisors.Lock()
		defer supervisors.Unlock()
		killed := killOrphans(h.leader, func(pid int) bool { return supervisors.ids[pid] })
		for _, pid := range killed {
			seen[pid] = true
		}
		return len(killed) == 0
	})
	for _, dir := range h.tempParents {
		sandbox.RemoveTemp(dir)
	}
	return len(seen)
}

// exitsWithin waits for the supervisor to close the control socket by exiting.
func (h *handle) exitsWithin(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(h.control.fd), Events: unix.POLLIN}}, int(time.Until(deadline).Milliseconds())+1)
		if ready > 0 {
			if _, err := h.control.receive(new(report)); err != nil {
				return true
			}
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			break
		}
	}
	return false
}
