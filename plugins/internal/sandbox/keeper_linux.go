package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Keeper confines the commands of one supervisor, one at a time.
//
// Its process must run with GODEBUG=asyncpreemptoff=1. Before Landlock's ABI 6
// the broker has to approve each signal, so the runtime would deadlock if it
// preempted the broker by a signal from the confined thread.
type Keeper struct {
	// Owns reports whether a process, or for a negative number a process group,
	// belongs to the running command.
	Owns func(target int) bool

	reads *readLayer
	temp  string
}

// Start calls start on a confined thread, which then ends. A process started
// there inherits the confinement, and no other thread has it.
//
// The command's private temporary folder is made inside tempParent, which is
// made if need be and is the caller's to remove. Terminal is the descriptor of
// the command's terminal, or -1. Call [Keeper.Finish] afterwards, even on failure.
func (k *Keeper) Start(rules *Rules, tempParent string, terminal int, start func(tempDir string)) error {
	if err := k.makeTemp(tempParent); err != nil {
		return fmt.Errorf("cannot make a private temporary folder: %w", err)
	}
	writable := slices.Clip(rules.Writable)
	for _, name := range writable {
		if unix.Access(name, unix.F_OK) != nil {
			// A cache does not exist at first, and a command could not create it.
			if err := os.MkdirAll(name, 0o700); err != nil {
				return fmt.Errorf("cannot create a writable folder: %w", err)
			}
		}
	}
	if terminal >= 0 {
		// Writing to /dev/stdout opens the terminal by its name.
		name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(terminal))
		if err != nil {
			return err
		}
		writable = slices.Clip(append(writable, name))
	}
	if err := k.renewReads(rules.Hidden, append(writable, tempParent)); err != nil {
		return err
	}
	writable = append(writable, k.temp)
	writes, err := writeLayer(rules.ABI, writable)
	if err != nil {
		return err
	}
	defer writes.close()

	// For an instant the thread is in the command's Landlock domain, which must
	// not open this process's memory to the command.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine
		listener, err := confineThread(filterFor(rules.ABI, rules.Network), k.reads.ruleset, writes)
		if err != nil {
			done <- err
			return
		}
		start(k.temp)
		go (&callBroker{listener: listener, writable: writable, owns: k.Owns}).serve()
		done <- nil
	}()
	return <-done
}

// Finish removes the private temporary folder, once the command's processes are gone.
func (k *Keeper) Finish() {
	if k.temp != "" {
		RemoveTemp(k.temp)
		k.temp = ""
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) // only so that ps and top can look again
	}
}

// makeTemp uses a parent that lasts, since a new entry in a folder on the way to
// a hidden path would cost a new read layer.
func (k *Keeper) makeTemp(parentPath string) error {
	parent, info, err := openPlace(parentPath)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.Mkdir(parentPath, 0o700); err == nil {
			parent, info, err = openPlace(parentPath)
		}
	}
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	if int(info.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to another user", parentPath)
	}
	// The name is short because the path of a socket in it has a limit.
	name := rand.Text()[:6]
	if err := unix.Mkdirat(parent, name, 0o700); err != nil {
		return &os.PathError{Op: "mkdir", Path: path.Join(parentPath, name), Err: err}
	}
	k.temp = path.Join(parentPath, name)
	return nil
}

func (k *Keeper) renewReads(hidden, granted []string) (err error) {
	if k.reads != nil {
		if k.reads.holds(hidden, granted) {
			return nil
		}
		k.reads.close()
	}
	k.reads, err = newReadLayer(hidden, granted)
	return err
}

func confineThread(filter program, layers ...ruleset) (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, os.NewSyscallError("prctl", err)
	}
	if err := dropCapabilities(); err != nil {
		return -1, os.NewSyscallError("capset", err)
	}
	for _, layer := range layers {
		if err := ll.LandlockRestrictSelf(layer.fd, 0); err != nil {
			return -1, os.NewSyscallError("landlock_restrict_self", err)
		}
	}
	return filter.install()
}

// dropCapabilities leaves root only its powers over files and low ports, which
// the sandbox bounds in other ways. With no_new_privs, exec restores none.
func dropCapabilities() error {
	const kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID | 1<<unix.CAP_NET_BIND_SERVICE
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return unix.Capset(&header, &sets[0])
}
