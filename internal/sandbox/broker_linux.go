package sandbox

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif: a system call that waits for an answer.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// callBroker answers the system calls that one command's filter hands over.
type callBroker struct {
	listener int
	writable []string
	reserved []string
	owns     func(target int) bool
}

// serve returns when the command's last process is gone. Were it to fail
// sooner, the calls that it answers would fail too.
func (b *callBroker) serve() {
	defer unix.Close(b.listener)
	var connecting sync.WaitGroup
	defer connecting.Wait()
	// Waking each other on one processor is quicker, where the kernel offers it.
	_ = unix.IoctlSetInt(b.listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for {
		polled := []unix.PollFd{{Fd: int32(b.listener), Events: unix.POLLIN}}
		_, err := unix.Poll(polled, -1)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || polled[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return
		}
		// Receiving and responding fail when a signal has taken the caller away.
		var n notification
		if polled[0].Revents&unix.POLLIN == 0 || !b.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) {
			continue
		}
		respond := func() { b.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(new(b.answer(&n)))) }
		if n.call == unix.SYS_CONNECT {
			connecting.Go(respond) // it may have to wait for the server
		} else {
			respond()
		}
	}
}

func (b *callBroker) ioctl(request uintptr, data unsafe.Pointer) bool {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(b.listener), request, uintptr(data)); errno != unix.EINTR {
			return errno == 0
		}
	}
}

// waiting reports whether the caller still waits, and so whether its ID was
// still its own when its memory and descriptors were looked at.
func (b *callBroker) waiting(n *notification) bool {
	return b.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id))
}

func (b *callBroker) answer(n *notification) response {
	proceed := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	creating := slices.IndexFunc(creatingCalls, func(call creatingCall) bool { return call.number == n.call })
	var err error
	switch {
	case creating >= 0:
		err = b.checkCreation(n, creatingCalls[creating])
		if err == nil {
			return proceed
		}
	case slices.Contains(signalCalls, n.call):
		// The target is in a register, which the caller cannot change meanwhile.
		target := int(int32(n.args[0]))
		if b.owns(target) {
			return proceed
		}
		// Signal 0 sends nothing, and tells whether the target exists.
		err = cmp.Or[error](unix.Kill(target, 0), unix.EPERM)
	case n.call == unix.SYS_CONNECT:
		err = b.connect(n)
	default:
		err = b.changeMetadata(n)
	}
	errno, ok := errors.AsType[unix.Errno](err)
	if err != nil && !ok {
		errno = unix.EPERM
	}
	return response{id: n.id, errno: -int32(errno)}
}
