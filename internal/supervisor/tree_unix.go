//go:build unix

package supervisor

import (
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// settleTime is how long busy processes may go on after the command, so that
	// the tee of `make > >(tee log)` can write what it has.
	settleTime = 200 * time.Millisecond
	// killTime is how long to go on killing before a process counts as a survivor.
	killTime = 2 * time.Second
)

// tree is a command's processes, as its supervisor sees them.
type tree struct {
	leader   int // the program, which leads a process group of its own
	terminal bool

	exited bool
	status syscall.WaitStatus
	// childless stays true once set, since no process is left that could fork.
	childless bool
}

// process is a live member of a tree.
type process struct {
	pid int
	// startTime tells it from a later process with the same ID.
	startTime uint64
	busy      bool
}

// reap collects the children that have ended, and reports whether any remain.
func (t *tree) reap() (children bool) {
	for !t.childless {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			t.childless = true
		case pid == 0:
			return true
		case pid == t.leader && !t.exited:
			t.exited, t.status = true, status
		}
	}
	return false
}

// gone reports whether no process is left. Where orphans are adopted, having no
// children proves it without a look at the process table.
func (t *tree) gone() bool {
	return !t.reap() && (adoptsOrphans || len(descendants(t.leader)) == 0)
}

// settle waits a moment for processes that are about to end by themselves.
func (t *tree) settle() {
	// One check can miss work that passes from one process to the next.
	const idleChecks = 3
	idle := 0
	pollUntil(settleTime, func() bool {
		if t.gone() {
			return true
		}
		idle++
		if slices.ContainsFunc(descendants(t.leader), func(p process) bool { return p.busy }) {
			idle = 0
		}
		return idle == idleChecks
	})
}

// stop ends every process. It counts those besides the leader that it stopped,
// and those that it could not.
func (t *tree) stop() (stopped, survivors int) {
	if t.gone() {
		return 0, 0
	}
	// CONT lets a suspended process act on TERM. An interactive shell ignores
	// TERM, and leaves when its terminal hangs up.
	signals := []syscall.Signal{unix.SIGTERM, unix.SIGCONT}
	if t.terminal {
		signals = []syscall.Signal{unix.SIGTERM, unix.SIGHUP, unix.SIGCONT}
	}
	seen := map[int]bool{}
	signalAll := func(signals ...syscall.Signal) {
		for _, p := range descendants(t.leader) {
			seen[p.pid] = true
			p.signal(signals...)
		}
	}
	// TERM goes out once, so that what a handler starts to clean up can finish.
	signalAll(signals...)
	ended := pollUntil(gracePeriod, t.gone) || pollUntil(killTime, func() bool {
		killChildren()
		signalAll(unix.SIGKILL)
		return t.gone()
	})
	if !ended {
		for _, p := range descendants(t.leader) {
			delete(seen, p.pid)
			survivors++
		}
	}
	delete(seen, t.leader)
	return len(seen), survivors
}

// pollUntil calls done at growing intervals until it returns true or limit has passed.
func pollUntil(limit time.Duration, done func() bool) bool {
	if done() {
		return true
	}
	deadline := time.Now().Add(limit)
	for pause := time.Millisecond; time.Now().Before(deadline); pause = min(pause+pause/2, 10*time.Millisecond) {
		time.Sleep(pause)
		if done() {
			return true
		}
	}
	return false
}
