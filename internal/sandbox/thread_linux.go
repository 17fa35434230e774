package sandbox

import (
	"os"
	"runtime"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// confinedThread is an OS thread, already in the sandbox, that waits to start one command.
type confinedThread struct {
	rules Rules
	reads *readLayer
	// granted is the file that each writable path named when it was granted.
	granted map[string]identity

	jobs chan func()
}

// confine starts the thread, and the broker that answers its system calls.
func (c *confinedThread) confine(owns func(target int) bool) error {
	writable := c.rules.writablePaths()
	c.granted = map[string]identity{}
	for _, name := range writable {
		c.granted[name] = stampOf(name).identity
	}
	writes, err := writeLayer(&c.rules)
	if err != nil {
		return err
	}
	defer writes.close()

	c.jobs = make(chan func())
	ready := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that the thread ends with this goroutine
		// Each layer copies those before it, so the large one comes last.
		listener, err := confineThread(filterFor(&c.rules), writes, c.reads.ruleset)
		ready <- err
		if err != nil {
			return
		}
		broker := &callBroker{listener: listener, writable: writable, reserved: c.rules.Reserved, owns: owns}
		go broker.serve()
		if job, ok := <-c.jobs; ok {
			job()
		}
	}()
	return <-ready
}

// fits reports whether a new thread for these rules would be confined as this one is.
func (c *confinedThread) fits(rules Rules) bool {
	for name, id := range c.granted {
		if stampOf(name).identity != id {
			return false
		}
	}
	return c.rules.equal(&rules) && c.reads.fits(rules)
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

func (c *confinedThread) discard() { close(c.jobs) }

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
