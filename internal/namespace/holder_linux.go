package namespace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sockdiag"
	"github.com/errand/errand/internal/supervisor"
)

const (
	// processName is the argv[0] that makes this binary a holder.
	processName = "errand-sandbox"
	// socketName is the holder's socket, in its working directory.
	socketName = "socket"
)

// A holder takes over here and not in main, so that any binary which starts one
// can also be one, test binaries included.
func init() {
	if len(os.Args) == 1 && os.Args[0] == processName {
		runHolder()
		os.Exit(0)
	}
}

// holder is the process that keeps a session's namespaces.
type holder struct {
	// ctx ends with the session.
	ctx    context.Context
	covers coverSet
	// serving counts the connections, and so the supervisors.
	serving sync.WaitGroup
}

func runHolder() {
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0) // otherwise top would call it "exe"
	ctx, end := signal.NotifyContext(context.Background(), unix.SIGTERM, unix.SIGHUP, unix.SIGINT)
	defer end()
	lifeline, err := unixConn(os.Stdin)
	if err != nil {
		return
	}
	var first request
	files, err := receive(lifeline, &first)
	if err != nil || len(files) != 1 {
		return
	}
	listener, err := setUp(first.Options, files[0])
	if first.Options.TempDir != "" {
		defer RemoveTemp(first.Options.TempDir)
	}
	respond(lifeline, err)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		end()
	}()
	if listener == nil {
		<-ctx.Done()
		return
	}

	h := &holder{ctx: ctx}
	context.AfterFunc(ctx, func() { listener.Close() })
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(time.Millisecond) // it is closed, or out of descriptors for now
			continue
		}
		h.serving.Go(func() { h.serve(conn.(*net.UnixConn)) })
	}
	h.serving.Wait()
	if first.Options.TempDir != "" {
		h.covers.clear(first.Options.TempDir)
	}
}

// setUp returns no listener if there are no namespaces to serve.
func setUp(opts Options, socket *os.File) (net.Listener, error) {
	defer socket.Close()
	if opts.TempDir != "" {
		if err := makeTemp(opts.TempDir); err != nil {
			return nil, fmt.Errorf("cannot make the session's temporary folder: %w", err)
		}
	}
	if !opts.Mounts {
		return nil, nil
	}
	if err := setUpMounts(opts); err != nil {
		return nil, err
	}
	if opts.Network {
		if err := EnableLoopback(); err != nil {
			return nil, fmt.Errorf("cannot set up the loopback interface: %w", err)
		}
	}
	fd := int(socket.Fd())
	if err := errors.Join(unix.Bind(fd, &unix.SockaddrUnix{Name: socketName}), unix.Listen(fd, unix.SOMAXCONN)); err != nil {
		return nil, fmt.Errorf("cannot listen for requests: %w", err)
	}
	return net.FileListener(socket)
}

// makeTemp accepts a folder that an earlier holder of the session has made, but
// not one that another user has put there.
func makeTemp(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var info unix.Stat_t
	if err := unix.Lstat(dir, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR || int(info.Uid) != os.Geteuid() {
		return fmt.Errorf("%s is a link, or belongs to another user", dir)
	}
	return nil
}

// EnableLoopback brings up the loopback interface, which is down in a new network namespace.
func EnableLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	settings, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	settings.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, settings)
}

func (h *holder) serve(conn *net.UnixConn) {
	defer conn.Close()
	defer context.AfterFunc(h.ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
	var req request
	files, err := receive(conn, &req)
	if err != nil {
		return
	}
	defer closeFiles(files)
	switch req.Op {
	case opSetCovers:
		respond(conn, h.covers.set(req.Covers))
	case opListen:
		listener, err := net.Listen("tcp", req.Address)
		respondWithSocket(conn, listener, err)
	case opDial:
		dialed, err := new(net.Dialer).DialContext(h.ctx, "tcp", req.Address)
		respondWithSocket(conn, dialed, err)
	case opListeners:
		_ = send(conn, &reply{Listeners: sockdiag.TCPListeners()}) // on failure nobody is left to tell
	case opTerminal:
		respondWithTerminal(conn)
	case opSpawn:
		superviseFor(conn, files)
	default:
		respond(conn, fmt.Errorf("this version of errand cannot %q in a sandbox", req.Op))
	}
}

// respond ignores a failure to send, after which nobody is left to tell.
func respond(conn *net.UnixConn, err error, files ...int) {
	if err != nil {
		_ = send(conn, &reply{Err: err.Error()})
		return
	}
	_ = send(conn, &reply{}, files...)
}

// respondWithSocket passes on a TCP listener or connection.
func respondWithSocket(conn *net.UnixConn, socket io.Closer, err error) {
	if err != nil {
		respond(conn, err)
		return
	}
	defer socket.Close()
	raw, err := socket.(syscall.Conn).SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { respond(conn, nil, int(fd)) })
	}
	if err != nil {
		respond(conn, err)
	}
}

func respondWithTerminal(conn *net.UnixConn) {
	const flags = unix.O_RDWR | unix.O_NOCTTY | unix.O_CLOEXEC
	master, err := unix.Open("/dev/pts/ptmx", flags, 0)
	if err != nil {
		respond(conn, err)
		return
	}
	defer unix.Close(master)
	if err := unix.IoctlSetPointerInt(master, unix.TIOCSPTLCK, 0); err != nil {
		respond(conn, err)
		return
	}
	tty, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, flags)
	if errno != 0 {
		respond(conn, errno)
		return
	}
	defer unix.Close(int(tty))
	respond(conn, nil, master, int(tty))
}

// superviseFor starts a supervisor for a plugin, and returns when that has ended.
// The files are the plugin's binary, the control socket and the lifeline.
func superviseFor(conn *net.UnixConn, files []*os.File) {
	if len(files) != 3 {
		respond(conn, unix.EMFILE)
		return
	}
	process, err := supervisor.SpawnFor(int(files[0].Fd()), int(files[1].Fd()), int(files[2].Fd()))
	closeFiles(files) // the plugin learns of the supervisor's exit when the last copy closes
	respond(conn, err)
	if err != nil {
		return
	}
	for {
		var req request
		if _, err := receive(conn, &req); err != nil {
			// The plugin has died, or the session is over.
			process.Signal(unix.SIGTERM)
			process.Signal(unix.SIGCONT)
			break
		}
		if req.Op != opSignal {
			break
		}
		process.Signal(req.Signal)
	}
	_ = send(conn, &reply{Orphans: process.Wait(0)})
}
