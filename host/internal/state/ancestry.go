package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// process is what the kernel says of one process.
type process struct {
	pid, parent int
	// started, in the system's own unit, tells apart processes that had one pid.
	started uint64
}

// idPrefix starts the ID of each host that the process registers.
func (p process) idPrefix() string { return fmt.Sprintf("%d-%x-", p.pid, p.started) }

// RefuseUnderHost returns an error if this process descends from a running host
// on the state folder, as an agent's command does, or if that cannot be told.
// action completes "refusing to", as in "approve a request".
func RefuseUnderHost(dir, action string) error {
	host, err := HostAbove(dir, os.Getpid())
	if err != nil {
		return fmt.Errorf("refusing to %s: cannot tell whether this is an agent's command: %w; "+
			"if it is, ask the operator to do it from their own terminal", action, err)
	} else if host != 0 {
		return fmt.Errorf("refusing to %s from a command that errand is running (host process %d): "+
			"ask the operator to do it from their own terminal", action, host)
	}
	return nil
}

// HostAbove returns the pid of the nearest ancestor of a process that is a
// running host on the state folder, this one included, or 0 if none is.
func HostAbove(dir string, pid int) (int, error) {
	hosts, err := Hosts(dir)
	if err != nil {
		return 0, err
	}
	return hosts.Above(pid)
}

// Above is [HostAbove] on a list of hosts that was read once, for checking many
// processes. It returns [fs.ErrNotExist] for a process that is gone.
func (hosts HostIDs) Above(pid int) (int, error) {
	if len(hosts) == 0 {
		return 0, nil
	}
	line, err := ancestors(pid, inspect)
	for _, ancestor := range line {
		if slices.ContainsFunc(hosts, func(id string) bool { return strings.HasPrefix(id, ancestor.idPrefix()) }) {
			return ancestor.pid, nil
		}
	}
	return 0, err
}

// ancestors returns the parent of pid, its parent and so on, as far as this
// user can see.
func ancestors(pid int, inspect func(pid int) (process, error)) ([]process, error) {
	child, err := inspect(pid)
	if err != nil {
		return nil, err
	}
	var line []process
	for child.parent > 0 && child.parent != child.pid {
		parent, err := inspect(child.parent)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return nil, err
		}
		if err == nil && parent.started <= child.started && !slices.Contains(line, parent) {
			line, child = append(line, parent), parent
			continue
		}
		// The parent is hidden, or has ended and its pid may be another's. If it
		// ended during the walk the child has been adopted, and the line goes on.
		if again, err := inspect(child.pid); err == nil && again == child {
			break
		}
		return ancestors(pid, inspect)
	}
	return line, nil
}
