//go:build unix

package hostsocket

import (
	"net"
	"syscall"
)

// bind leaves no moment in which another user could connect, as a chmod
// afterwards would.
func bind(path string) (*net.UnixListener, error) {
	defer syscall.Umask(syscall.Umask(0o177))
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
}
