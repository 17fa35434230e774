package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Launcher starts the sandboxed commands of one supervisor, one at a time.
//
// Its process must run with GODEBUG=asyncpreemptoff=1. Before Landlock's ABI 6
// the broker has to approve each signal, so the runtime would deadlock if it
// preempted the broker by a signal from a confined thread.
type Launcher struct {
	// Owns reports whether a process, or for a negative number a process group,
	// belongs to the running command.
	Owns func(target int) bool

	started bool
	// Confining a thread takes half as long as starting Bash, so the thread for
	// the next command is prepared while this one runs.
	preparing sync.WaitGroup
	spare     *confinedThread
	reads     *readLayer
}

// Start calls start on a confined thread, which then ends. A process started
// there inherits the confinement, and no other thread has it. Terminal is the
// descriptor of the command's terminal, or -1. Call [Launcher.Finish] afterwards,
// even on failure.
func (l *Launcher) Start(rules Rules, terminal int, start func()) error {
	if terminal >= 0 {
		// Writing to /dev/stdout opens the terminal by its name.
		name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(terminal))
		if err != nil {
			return err
		}
		rules.Writable = append(slices.Clip(rules.Writable), name)
	}
	thread, err := l.threadFor(rules)
	if err != nil {
		return err
	}
	// For an instant the thread shares a Landlock domain with the command, which
	// must not be able to read this process's memory through it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		thread.discard()
		return os.NewSyscallError("prctl", err)
	}
	l.started = true
	thread.run(start)
	if terminal < 0 {
		// After an error there is no spare, and the next command reports the error.
		l.preparing.Go(func() { l.spare, _ = l.newThread(rules) })
	}
	return nil
}

// Finish is called once the command's processes are gone.
func (l *Launcher) Finish() {
	if l.started {
		l.started = false
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) // only so that ps and top can inspect the supervisor again
	}
}

func (l *Launcher) threadFor(rules Rules) (*confinedThread, error) {
	l.preparing.Wait()
	spare := l.spare
	l.spare = nil
	if spare != nil {
		if spare.fits(rules) {
			return spare, nil
		}
		spare.discard()
	}
	for _, name := range rules.writablePaths() {
		if unix.Access(name, unix.F_OK) != nil {
			// A cache does not exist at first, and a command could not create it.
			if err := os.MkdirAll(name, 0o700); err != nil {
				return nil, fmt.Errorf("cannot create a writable folder: %w", err)
			}
		}
	}
	return l.newThread(rules)
}

func (l *Launcher) newThread(rules Rules) (*confinedThread, error) {
	if l.reads != nil && !l.reads.fits(rules) {
		l.reads.close()
		l.reads = nil
	}
	if l.reads == nil {
		reads, err := newReadLayer(rules)
		if err != nil {
			return nil, err
		}
		l.reads = reads
	}
	thread := &confinedThread{rules: rules, reads: l.reads}
	if err := thread.confine(l.Owns); err != nil {
		return nil, err
	}
	return thread, nil
}

// NeedSession reports whether the command must have a session of its own. Before
// Landlock confined signals, it could otherwise join its supervisor's process
// group and signal that.
func (r *Rules) NeedSession() bool { return r.Version < abiScopes }

func (r *Rules) writablePaths() []string {
	if r.TempDir == "" {
		return r.Writable
	}
	return append(slices.Clip(r.Writable), r.TempDir)
}

func (r *Rules) equal(other *Rules) bool {
	return r.Version == other.Version && r.IPSockets == other.IPSockets && r.OwnNetwork == other.OwnNetwork &&
		r.Namespaces == other.Namespaces && r.TempDir == other.TempDir &&
		slices.Equal(r.Writable, other.Writable) && slices.Equal(r.Hidden, other.Hidden) && slices.Equal(r.Reserved, other.Reserved)
}
