package sandbox_test

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// probes make the system calls that no common program makes by itself. The
// tests run this binary in the sandbox as `$PROBE name argument`.
var probes = map[string]func(argument string) error{
	"tcp":  func(address string) error { return send("tcp", address) },
	"udp":  func(address string) error { return send("udp", address) },
	"unix": func(address string) error { return send("unix", address) },
	"own-socket": func(path string) error {
		listener, err := net.Listen("unix", path)
		if err != nil {
			return err
		}
		defer listener.Close()
		return send("unix", path)
	},
	"stale-socket": func(path string) error {
		socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		return unix.Bind(socket, &unix.SockaddrUnix{Name: path})
	},
	"own-port": func(address string) error {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		defer listener.Close()
		return send("tcp", listener.Addr().String())
	},
	"pair": func(string) error {
		_, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		return err
	},
	"datagram-pair": func(path string) error {
		pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
		if err != nil {
			return err
		}
		return unix.Sendto(pair[0], []byte("x"), 0, &unix.SockaddrUnix{Name: path})
	},
	"interfaces": func(string) error {
		_, err := net.Interfaces()
		return err
	},
	"io_uring": func(string) error {
		var parameters [120]byte
		return errnoOf(unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0))
	},
	"trace": func(pid string) error { return unix.PtraceSeize(number(pid)) },
	"limit": func(pid string) error {
		return unix.Prlimit(number(pid), unix.RLIMIT_CORE, &unix.Rlimit{}, nil)
	},
	"pidfd-signal": func(pid string) error {
		fd, err := unix.PidfdOpen(number(pid), 0)
		if err != nil {
			return err
		}
		return unix.PidfdSendSignal(fd, unix.SIGTERM, nil, 0)
	},
	"exchange": func(paths string) error {
		first, second, _ := strings.Cut(paths, ":")
		return unix.Renameat2(unix.AT_FDCWD, first, unix.AT_FDCWD, second, unix.RENAME_EXCHANGE)
	},
	"ioctl": func(request string) error {
		code, err := strconv.ParseUint(request, 0, 32)
		if err != nil {
			return err
		}
		return withFile(func(fd int) error { return unix.IoctlSetInt(fd, uint(code), 0) })(".")
	},
	"truncate": func(path string) error { return unix.Truncate(path, 0) },
	"xattr":    func(path string) error { return unix.Setxattr(path, "user.probe", []byte("x"), 0) },
	"fchmod":   withFile(func(fd int) error { return unix.Fchmod(fd, 0o604) }),
	"fchown":   withFile(func(fd int) error { return unix.Fchown(fd, os.Getuid(), -1) }),
	"futimes": withFile(func(fd int) error {
		return unix.Futimes(fd, []unix.Timeval{{Sec: 5}, {Sec: 7, Usec: 9}})
	}),
}

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && probes[os.Args[1]] != nil {
		if err := probes[os.Args[1]](os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			unix.Exit(1)
		}
		unix.Exit(0)
	}
	os.Exit(m.Run())
}

func send(network, address string) error {
	conn, err := net.Dial(network, address)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Write([]byte("x"))
	return err
}

func withFile(act func(fd int) error) func(string) error {
	return func(path string) error {
		fd, err := unix.Open(path, unix.O_RDONLY, 0)
		if err != nil {
			return err
		}
		return act(fd)
	}
}

func errnoOf(_, _ uintptr, errno unix.Errno) error {
	if errno != 0 {
		return errno
	}
	return nil
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 1 {
		panic("not a process: " + text)
	}
	return n
}
