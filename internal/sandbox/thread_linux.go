package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// confinedThread is an OS thread, already in the sandbox, that waits to start one command.
type confinedThread struct {
	rules Rules
	temp  string
	reads *readLayer
	// granted is the file that each writable path named when it was granted.
	granted map[string]identity

	jobs chan func()
}

// confine starts the thread, and the broker that answers for it.
func (c *confinedThread) confine(owns func(target int) bool) error {
	writable := append(slices.Clip(c.rules.Writable), c.temp)
	c.granted = map[string]identity{}
	for _, name := range writable {
		c.granted[name] = stampOf(name).identity
	}
	writes, err := writeLayer(c.rules.ABI, writable)
	if err != nil {
		return err
	}
	defer writes.close()

	c.jobs = make(chan func())
	ready := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with this goroutine
		// Each layer copies those before it, so the large one comes last.
		listener, err := confineThread(filterFor(c.rules.ABI, c.rules.Network), writes, c.reads.ruleset)
		ready <- err
		if err != nil {
			return
		}
		go (&callBroker{listener: listener, writable: writable, owns: owns}).serve()
		if job, ok := <-c.jobs; ok {
			job()
		}
	}()
	return <-ready
}

// fits reports whether a new confinedThread for these rules would be the same as this one.
func (c *confinedThread) fits(rules Rules, tempParent string) bool {
	for name, id := range c.granted {
		if stampOf(name).identity != id {
			return false
		}
	}
	return c.rules.ABI == rules.ABI && c.rules.Network == rules.Network && path.Dir(c.temp) == tempParent &&
		slices.Equal(c.rules.Writable, rules.Writable) && slices.Equal(c.rules.Hidden, rules.Hidden) && c.reads.current()
}

// run calls job on the thread, which then ends.
func (c *confinedThread) run(job func()) {
	done := make(chan struct{})
	c.jobs <- func() {
		defer close(done)
		job()
	}
	<-done
}

func (c *confinedThread) discard() {
	close(c.jobs)
	RemoveTemp(c.temp)
}

// makeTemp uses a parent that lasts, since a new entry in a folder on the way to
// a hidden path would cost a new read layer.
func makeTemp(parentPath string) (string, error) {
	parent, info, err := openResolved(parentPath)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.Mkdir(parentPath, 0o700); err == nil {
			parent, info, err = openResolved(parentPath)
		}
	}
	if err != nil {
		return "", err
	}
	defer unix.Close(parent)
	if int(info.Uid) != os.Geteuid() {
		return "", fmt.Errorf("%s belongs to another user", parentPath)
	}
	temp := path.Join(parentPath, randomName())
	if err := unix.Mkdirat(parent, path.Base(temp), 0o700); err != nil {
		return "", &os.PathError{Op: "mkdir", Path: temp, Err: err}
	}
	return temp, nil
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
