package hostsocket

import (
	"errors"
	"fmt"
	"net"
	"syscall"
)

// Peer asks the kernel who is at the other end of a Unix socket. The pid is 0
// for a process outside the caller's PID namespace.
func Peer(conn net.Conn) (pid int, sameUser bool, err error) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return 0, false, fmt.Errorf("a %T is no socket", conn)
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, false, err
	}
	closed := raw.Control(func(socket uintptr) { pid, sameUser, err = credentialsOf(socket) })
	return pid, sameUser, errors.Join(closed, err)
}
