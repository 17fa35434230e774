package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// Keeper confines the commands of one supervisor, one at a time.
//
// Its process must run with GODEBUG=asyncpreemptoff=1. Before Landlock's ABI 6
// the broker has to approve each signal, so the runtime would deadlock if it
// preempted the broker by a signal from a confined thread.
type Keeper struct {
	// Owns reports whether a process, or for a negative number a process group,
	// belongs to the running command.
	Owns func(target int) bool

	// temp is the running command's temporary folder.
	temp string

	// Making a cell takes half as long as starting Bash, so one for the next
	// command is made while this one runs. That work has the fields below.
	working     sync.WaitGroup
	spare       *cell
	reads       *readLayer
	tempParents []string
}

// Start calls start on a confined thread, which then ends. A process started
// there inherits the confinement, and no other thread has it.
//
// The command's private temporary folder is made inside tempParent, which lasts
// until [Keeper.Close]. Terminal is the descriptor of the command's terminal, or
// -1. Call [Keeper.Finish] afterwards, even on failure.
func (k *Keeper) Start(rules Rules, tempParent string, terminal int, start func(tempDir string)) error {
	if terminal >= 0 {
		// Writing to /dev/stdout opens the terminal by its name.
		name, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(terminal))
		if err != nil {
			return err
		}
		rules.Writable = append(slices.Clip(rules.Writable), name)
	}
	c, err := k.cellFor(rules, tempParent)
	if err != nil {
		return err
	}
	k.temp = c.temp
	// For an instant the thread shares a Landlock domain with the command, which
	// must not open this process's memory to it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		c.discard()
		return os.NewSyscallError("prctl", err)
	}
	c.run(func() { start(c.temp) })
	if terminal < 0 {
		k.working.Go(func() { k.spare, _ = k.newCell(rules, tempParent) }) // the next command would meet the same error
	}
	return nil
}

// Finish removes the private temporary folder, once the command's processes are gone.
func (k *Keeper) Finish() {
	if k.temp != "" {
		RemoveTemp(k.temp)
		k.temp = ""
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) // only so that ps and top can look again
	}
}

// Close removes the parents of the temporary folders, before the process exits.
func (k *Keeper) Close() {
	k.working.Wait()
	for _, dir := range k.tempParents {
		RemoveTemp(dir)
	}
}

func (k *Keeper) cellFor(rules Rules, tempParent string) (*cell, error) {
	k.working.Wait()
	if spare := k.spare; spare != nil {
		if k.spare = nil; spare.fits(rules, tempParent) {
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
	if !slices.Contains(k.tempParents, tempParent) {
		k.tempParents = append(k.tempParents, tempParent)
	}
	return k.newCell(rules, tempParent)
}

func (k *Keeper) newCell(rules Rules, tempParent string) (*cell, error) {
	temp, err := makeTemp(tempParent)
	if err != nil {
		return nil, fmt.Errorf("cannot make a private temporary folder: %w", err)
	}
	c := &cell{rules: rules, temp: temp}
	if c.reads, err = k.readLayer(rules.Hidden, append(slices.Clip(rules.Writable), tempParent)); err == nil {
		err = c.confine(k.Owns)
	}
	if err != nil {
		RemoveTemp(temp)
		return nil, err
	}
	return c, nil
}

func (k *Keeper) readLayer(hidden, granted []string) (_ *readLayer, err error) {
	if l := k.reads; l != nil {
		if slices.Equal(l.hidden, hidden) && slices.Equal(l.granted, granted) && l.current() {
			return l, nil
		}
		l.close()
	}
	k.reads, err = newReadLayer(hidden, granted)
	return k.reads, err
}
