package namespace

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/supervisor"
)

// requestTimeout keeps a suspended holder from blocking its callers forever.
const requestTimeout = 30 * time.Second

// Address is the path of a holder's socket. It leads through the holder's entry
// in /proc, which neither a sandboxed command nor another user can follow.
type Address string

func (a Address) connect() (*net.UnixConn, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: string(a)})
	if err != nil {
		return nil, fmt.Errorf("the session's sandbox has ended: %w", err)
	}
	_ = conn.SetDeadline(time.Now().Add(requestTimeout)) // it fails only on a closed connection
	return conn, nil
}

// ask makes one request, whose reply must come with the given number of files.
func (a Address) ask(req *request, wantFiles int) ([]*os.File, error) {
	conn, err := a.connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	_, files, err := exchange(conn, req)
	if err == nil && len(files) != wantFiles {
		closeFiles(files)
		return nil, unix.EMFILE // the kernel drops files that the receiver has no room for
	}
	return files, err
}

// SetCovers makes these the only covers in the namespace. It puts back any that
// was lost because its file was replaced, and passes over paths that do not exist.
func (a Address) SetCovers(covers []Cover) error {
	_, err := a.ask(&request{Op: opSetCovers, Covers: covers}, 0)
	return err
}

// Listen listens for TCP connections inside the namespace.
func (a Address) Listen(address netip.AddrPort) (net.Listener, error) {
	files, err := a.ask(&request{Op: opListen, Address: address.String()}, 1)
	if err != nil {
		return nil, err
	}
	defer closeFiles(files)
	return net.FileListener(files[0])
}

// Listeners returns the addresses on which TCP servers listen inside the
// namespace. One that has ended has none.
func (a Address) Listeners() []netip.AddrPort {
	conn, err := a.connect()
	if err != nil {
		return nil
	}
	defer conn.Close()
	rep, _, _ := exchange(conn, &request{Op: opListeners})
	var addresses []netip.AddrPort
	for _, listener := range rep.Listeners {
		ip, _ := netip.AddrFromSlice(listener.IP) // the kernel gives 4 or 16 bytes
		addresses = append(addresses, netip.AddrPortFrom(ip.Unmap(), listener.Port))
	}
	return addresses
}

// Dial opens a TCP connection inside the namespace.
func (a Address) Dial(address netip.AddrPort) (net.Conn, error) {
	files, err := a.ask(&request{Op: opDial, Address: address.String()}, 1)
	if err != nil {
		return nil, err
	}
	defer closeFiles(files)
	return net.FileConn(files[0])
}

// OpenTerminal opens one of the namespace's own pseudo-terminals.
func (a Address) OpenTerminal() (master, tty *os.File, err error) {
	files, err := a.ask(&request{Op: opTerminal}, 2)
	if err != nil {
		return nil, nil, err
	}
	return files[0], files[1], nil
}

// Spawn is a [supervisor.Spawner] that runs this binary inside the namespace.
func (a Address) Spawn(control, lifeline int) (supervisor.Process, error) {
	program, err := unix.Open("/proc/self/exe", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("open", err)
	}
	defer unix.Close(program)
	conn, err := a.connect()
	if err != nil {
		return nil, err
	}
	if _, _, err := exchange(conn, &request{Op: opSpawn}, program, control, lifeline); err != nil {
		conn.Close()
		return nil, err
	}
	_ = conn.SetDeadline(time.Time{})
	return remoteProcess{conn}, nil
}

// remoteProcess is a supervisor that is the holder's child. If the holder has
// been killed its methods do nothing, and the supervisor still ends with its lifeline.
type remoteProcess struct{ conn *net.UnixConn }

func (p remoteProcess) Signal(signal syscall.Signal) {
	_ = p.conn.SetWriteDeadline(time.Now().Add(time.Second))
	_ = send(p.conn, &request{Op: opSignal, Signal: signal})
}

func (p remoteProcess) Wait(int) (orphans int) {
	defer p.conn.Close()
	_ = p.conn.SetDeadline(time.Now().Add(requestTimeout))
	rep, _, _ := exchange(p.conn, &request{Op: opWait})
	return rep.Orphans
}
