//go:build unix

package supervisor

import (
	"errors"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// StopTimeout is how long a supervisor has to stop its command and exit.
const StopTimeout = settleTime + gracePeriod + killTime + time.Second

// handle is the plugin's end of one supervisor.
type handle struct {
	process Process
	control channel
	// lifeline is a socket that carries no data. The supervisor stops when it
	// closes, which it also does if the plugin is killed.
	lifeline int
	// leader is the running command's process ID, if that was acknowledged.
	leader int
}

func newHandle(spawn Spawner) (_ *handle, err error) {
	var ours, theirs []int
	defer func() {
		closeAll(theirs...)
		if err != nil {
			closeAll(ours...)
		}
	}()
	for range 2 {
		pair, err := closeOnExec(func() ([2]int, error) { return unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
		if err != nil {
			return nil, err
		}
		ours, theirs = append(ours, pair[0]), append(theirs, pair[1])
	}
	h := &handle{control: channel{fd: ours[0]}, lifeline: ours[1]}
	// A large request to a suspended supervisor would otherwise block forever.
	if err := unix.SetsockoptTimeval(h.control.fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, new(unix.NsecToTimeval(int64(StopTimeout)))); err != nil {
		return nil, err
	}
	h.process, err = spawn(theirs[0], theirs[1])
	return h, err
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

// interrupt tells the supervisor to stop its command, report and exit.
func (h *handle) interrupt() {
	_ = unix.Shutdown(h.lifeline, unix.SHUT_RDWR) // it fails when the supervisor is gone already
	h.process.Signal(unix.SIGCONT)
}

// shutdown ends and reaps the supervisor, and kills what it left if it was killed
// itself. It returns the number of processes killed that way.
func (h *handle) shutdown() (orphans int) {
	h.interrupt()
	defer closeAll(h.control.fd, h.lifeline)
	if !h.exitsWithin(StopTimeout) {
		h.process.Signal(unix.SIGKILL)
	}
	return h.process.Wait(h.leader)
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
