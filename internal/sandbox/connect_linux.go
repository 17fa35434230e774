package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sockdiag"
)

// brokersConnections reports whether the broker makes the command's connections.
// Before ABI 9, Landlock cannot tell the command's own Unix sockets from those of
// servers outside. In a network namespace the broker can: the session's are the
// ones that were bound in it.
func (r *Rules) brokersConnections() bool { return r.OwnNetwork && r.Version < abiUnixSockets }

// connect makes a connect(2) call on the command's behalf. It makes those of IP
// sockets too, since the command could swap the socket or the address after a check.
func (b *callBroker) connect(n *notification) error {
	from, length := caller(n.thread), int32(n.args[2])
	if length < 2 || length > 128 {
		return unix.EINVAL
	}
	address := make([]byte, length)
	if read, err := from.read(n.args[1], address); err != nil || read < len(address) {
		return unix.EFAULT
	}
	socket, err := from.copyDescriptor(int32(n.args[0]))
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if !b.waiting(n) {
		return unix.EPERM
	}

	// An abstract name starts with a NUL, and belongs to the network namespace.
	path, _, _ := bytes.Cut(address[2:], []byte{0})
	if binary.NativeEndian.Uint16(address) != unix.AF_UNIX || len(path) == 0 {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(length))
		if errno != 0 {
			return errno
		}
		return nil
	}
	file, err := from.openPath(unix.AT_FDCWD, string(path), 0)
	if err != nil {
		return err
	}
	defer unix.Close(file)
	server := &unix.SockaddrUnix{Name: "/proc/self/fd/" + strconv.Itoa(file)}
	switch {
	case listensInNamespace(file):
		return unix.Connect(socket, server)
	case isStale(server):
		return unix.ECONNREFUSED // programs replace the file only after this error
	}
	return unix.EACCES
}

// isStale reports whether no socket is bound to a file any more. It asks with a
// datagram socket, whose attempt to connect no server notices.
func isStale(server *unix.SockaddrUnix) bool {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer unix.Close(socket)
	return errors.Is(unix.Connect(socket, server), unix.ECONNREFUSED)
}

// copyDescriptor returns a descriptor for the same open file as one of the caller's.
func (c caller) copyDescriptor(theirs int32) (int, error) {
	status, err := os.ReadFile(c.proc("status"))
	if err != nil {
		return -1, err
	}
	var pid int
	_, rest, _ := strings.Cut(string(status), "\nTgid:")
	if _, err := fmt.Sscan(rest, &pid); err != nil {
		return -1, err
	}
	pidfd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(pidfd)
	return unix.PidfdGetfd(pidfd, int(theirs), 0)
}

// listensInNamespace reports whether a socket of this network namespace listens on a file.
func listensInNamespace(file int) bool {
	var info unix.Statx_t
	if unix.Statx(file, "", unix.AT_EMPTY_PATH, unix.STATX_INO|unix.STATX_MNT_ID, &info) != nil {
		return false
	}
	device, ok := deviceOfMount(info.Mnt_id)
	return ok && slices.Contains(sockdiag.UnixListeners(), sockdiag.File{Inode: uint32(info.Ino), Device: device})
}

// deviceOfMount returns the kernel's own number for a mount's file system, which
// on Btrfs is not the one that stat gives.
func deviceOfMount(id uint64) (uint32, bool) {
	const minorBits = 20
	mounts, _ := os.ReadFile(mountTable) // without it, no mount is found
	for line := range strings.Lines(string(mounts)) {
		var mount, parent uint64
		var major, minor uint32
		if _, err := fmt.Sscanf(line, "%d %d %d:%d", &mount, &parent, &major, &minor); err == nil && mount == id {
			return major<<minorBits | minor, true
		}
	}
	return 0, false
}
