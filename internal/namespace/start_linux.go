package namespace

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
)

// startTimeout is how long a holder may take to say that it is ready.
const startTimeout = 10 * time.Second

// Namespace is the host's end of a holder.
type Namespace struct {
	// Address is empty without [Options.Mounts].
	Address Address

	// lifeline carries the options and the answer to them. The holder ends when it closes.
	lifeline *net.UnixConn
	exited   chan struct{}
}

// Start starts a holder, which must be closed.
func Start(opts Options) (*Namespace, error) {
	attr := processAttributes(opts)
	if !closeCoverFoldersToRoot(opts.CoverDir, attr.GidMappings) {
		opts.CoverDir = ""
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(pair[1]), "lifeline")
	lifeline, err := unixConn(os.NewFile(uintptr(pair[0]), "lifeline"))
	if err != nil {
		theirs.Close()
		return nil, err
	}
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{processName}, Dir: "/", Env: []string{"GOMAXPROCS=2", "GORACE=atexit_sleep_ms=0"},
		Stdin: theirs, SysProcAttr: attr,
	}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		lifeline.Close()
		return nil, errors.Unwrap(err) // the path would only say /proc/self/exe
	}
	n := &Namespace{lifeline: lifeline, exited: make(chan struct{})}
	go func() {
		defer close(n.exited)
		_ = cmd.Wait() // a holder reports its errors over its sockets
	}()
	if err := n.setUp(opts); err != nil {
		n.Close()
		return nil, err
	}
	if opts.Mounts {
		n.Address = Address(fmt.Sprintf("/proc/%d/cwd/%s", cmd.Process.Pid, socketName))
	}
	return n, nil
}

// setUp sends the options, and the socket on which the holder is to listen. That
// is made out here because commands may connect to sockets that were made inside.
func (n *Namespace) setUp(opts Options) error {
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(socket)
	_ = n.lifeline.SetDeadline(time.Now().Add(startTimeout)) // it fails only on a closed connection
	_, _, err = exchange(n.lifeline, &request{Options: opts}, socket)
	return err
}

// Close ends the holder and all that runs in its namespaces, and waits for that.
func (n *Namespace) Close() {
	n.lifeline.Close()
	select {
	case <-n.exited:
	case <-time.After(startTimeout): // it is suspended, and cleans up when it runs again
	}
}

// Wait waits until the holder has exited.
func (n *Namespace) Wait() { <-n.exited }

// Ended reports whether the holder has exited.
func (n *Namespace) Ended() bool {
	select {
	case <-n.exited:
		return true
	default:
		return false
	}
}

func processAttributes(opts Options) *syscall.SysProcAttr {
	// In a session of its own, the holder gets no signal that is sent to the host's group.
	attr := &syscall.SysProcAttr{Setsid: true}
	if !opts.Mounts {
		return attr
	}
	attr.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS
	if opts.Network {
		attr.Cloneflags |= unix.CLONE_NEWNET
	}
	attr.UidMappings = identityMap("/proc/self/uid_map", os.Geteuid())
	attr.GidMappings = identityMap("/proc/self/gid_map", os.Getegid())
	// These hold only inside the new namespaces, and no command inherits them.
	attr.AmbientCaps = []uintptr{
		unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE,
		unix.CAP_SYS_PTRACE,      // to read the arguments of a command's system calls
		unix.CAP_DAC_READ_SEARCH, // to cover files in a closed folder, which a command could open with chmod
	}
	return attr
}

// identityMap keeps the user's own ID inside the namespace. Root keeps every ID,
// since it would otherwise lose its access to other users' files.
func identityMap(file string, own int) (ranges []syscall.SysProcIDMap) {
	if mayMapAllIDs() {
		current, _ := os.ReadFile(file) // without it, root keeps only its own
		for line := range strings.Lines(string(current)) {
			var first, outside, count int
			if _, err := fmt.Sscan(line, &first, &outside, &count); err == nil {
				ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: count})
			}
		}
	}
	if ranges == nil {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ranges
}

// closeCoverFoldersToRoot prepares folders in dir that root cannot enter in the
// namespace, and reports whether it could. Root overrides a folder's mode only if
// the folder's group exists there, so the last group is taken out of the map and
// given the folders. Without this, root finds a hidden folder empty.
func closeCoverFoldersToRoot(dir string, groups []syscall.SysProcIDMap) bool {
	if dir == "" || len(groups) == 0 || groups[len(groups)-1].Size < 2 || os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	last := &groups[len(groups)-1]
	for name, mode := range coverFolderModes {
		_ = unix.Mkdir(dir+"/"+name, mode) // it exists after the first session
		if unix.Lchown(dir+"/"+name, -1, last.HostID+last.Size-1) != nil {
			return false
		}
	}
	last.Size--
	return true
}

func mayMapAllIDs() bool {
	const needed = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID
	var sets [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return err == nil && sets[0].Effective&needed == needed
}

// Available returns nil if this machine lets errand make namespaces, and
// otherwise a [*sandbox.Refusal] that says what is missing. It tries once in the
// life of a process.
func Available() error { return available() }

var available = sync.OnceValue(func() error {
	n, err := Start(Options{Mounts: true, Network: true, SharedMemory: true})
	if err != nil {
		return explain(err, readSetting)
	}
	n.Close()
	return nil
})

// overloadErrors say that the machine is busy, and nothing about what it allows.
var overloadErrors = []error{os.ErrDeadlineExceeded, unix.EAGAIN, unix.ENOMEM, unix.EMFILE, unix.ENFILE}

func readSetting(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + strings.ReplaceAll(name, ".", "/")) // not every kernel has each
	return strings.TrimSpace(string(value))
}

// explain finds the kernel setting behind a failure to make namespaces. It returns
// nil for a busy machine, which must not lower the sandbox's level for good: each
// command then tries for itself, and is refused if that fails.
func explain(cause error, setting func(name string) string) error {
	switch {
	case slices.ContainsFunc(overloadErrors, func(overload error) bool { return errors.Is(cause, overload) }):
		return nil
	case setting("user.max_user_namespaces") == "0":
		return &sandbox.Refusal{Reason: "user namespaces are switched off", Fix: "set the sysctl user.max_user_namespaces to 10000"}
	case setting("kernel.unprivileged_userns_clone") == "0":
		return &sandbox.Refusal{Reason: "user namespaces are for root only", Fix: "set the sysctl kernel.unprivileged_userns_clone to 1"}
	case setting("kernel.apparmor_restrict_unprivileged_userns") == "1":
		return &sandbox.Refusal{
			Reason: "AppArmor keeps errand from using user namespaces",
			Fix:    "install errand's .deb, or load its AppArmor profile as docs/sandbox.md describes",
		}
	}
	return &sandbox.Refusal{
		Reason: fmt.Sprintf("user namespaces cannot be used here (%v)", cause),
		Fix:    "run errand outside the container, or give the container seccomp and AppArmor profiles that allow user namespaces and mounts",
	}
}
