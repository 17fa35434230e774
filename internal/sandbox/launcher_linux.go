package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Launcher confines the commands of one supervisor, one at a time.
//
// Its process must run with GODEBUG=asyncpreemptoff=1. Before Landlock's ABI 6
// the broker has to approve each signal, so the runtime would deadlock if it
// preempted the broker by a signal from a confined thread.
type Launcher struct {
	// Owns reports whether a process, or for a negative number a process group,
	// belongs to the running command.
	Owns func(target int) bool

	// temp is the running command's temporary folder.
	temp string

	// Confining a thread takes half as long as starting Bash, so one for the next
	// command is made while this one runs. That work has the fields below.
	working     sync.WaitGroup
	spare       *confinedThread
	reads       *readLayer
	tempParents []string
}

// Start calls start on a confined thread, which then ends. A process started
// there inherits the confinement, and no other thread has it.
//
// The command's private temporary folder is made inside tempParent, which lasts
// until [Launcher.Close]. Terminal is the descriptor of the command's terminal, or
// -1. Call [Launcher.Finish] afterwards, even on failure.
func (l *Launcher) Start(rules Rules, tempParent string, terminal int, start func(tempDir string)) error {
	if terminal >= 0 {
		// Writing to /dev/stdout opens the terminal by its name.
		name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(terminal))
		if err != nil {
			return err
		}
		rules.Writable = append(slices.Clip(rules.Writable), name)
	}
	c, err := l.threadFor(rules, tempParent)
	if err != nil {
		return err
	}
	l.temp = c.temp
	// For an instant the thread shares a Landlock domain with the command, which
	// must not open this process's memory to it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		c.discard()
		return os.NewSyscallError("prctl", err)
	}
	c.run(func() { start(c.temp) })
	if terminal < 0 {
		l.working.Go(func() { l.spare, _ = l.newThread(rules, tempParent) }) // the next command would meet the same error
	}
	return nil
}

// Finish removes the private temporary folder, once the command's processes are gone.
func (l *Launcher) Finish() {
	if l.temp != "" {
		RemoveTemp(l.temp)
		l.temp = ""
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) // only so that ps and top can look again
	}
}

// Close removes the parents of the temporary folders, before the process exits.
func (l *Launcher) Close() {
	l.working.Wait()
	for _, dir := range l.tempParents {
		RemoveTemp(dir)
	}
}

func (l *Launcher) threadFor(rules Rules, tempParent string) (*confinedThread, error) {
	l.working.Wait()
	if spare := l.spare; spare != nil {
		l.spare = nil
		if spare.fits(rules, tempParent) {
			return spare, nil
		}
		spare.discard()
	}
	for _, name := range rules.Writable {
		if unix.Access(name, unix.F_OK) != nil {
			// A cache does not exist at first, and a command could not create it.
			if err := os.MkdirAll(name, 0o700); err != nil {
				return nil, fmt.Errorf("cannot create a writable folder: %w", err)
			}
		}
	}
	if !slices.Contains(l.tempParents, tempParent) {
		l.tempParents = append(l.tempParents, tempParent)
	}
	return l.newThread(rules, tempParent)
}

func (l *Launcher) newThread(rules Rules, tempParent string) (*confinedThread, error) {
	temp, err := makeTemp(tempParent)
	if err != nil {
		return nil, fmt.Errorf("cannot make a private temporary folder: %w", err)
	}
	c := &confinedThread{rules: rules, temp: temp}
	if c.reads, err = l.readLayer(rules.Hidden, append(slices.Clip(rules.Writable), tempParent)); err == nil {
		err = c.confine(l.Owns)
	}
	if err != nil {
		RemoveTemp(temp)
		return nil, err
	}
	return c, nil
}

func (l *Launcher) readLayer(hidden, granted []string) (_ *readLayer, err error) {
	if old := l.reads; old != nil {
		if slices.Equal(old.hidden, hidden) && slices.Equal(old.granted, granted) && old.current() {
			return old, nil
		}
		old.close()
	}
	l.reads, err = newReadLayer(hidden, granted)
	return l.reads, err
}
