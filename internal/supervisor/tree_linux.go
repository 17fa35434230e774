package supervisor

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// awaitChild waits until some child can be reaped, and leaves it so.
func awaitChild(int) {
	_ = unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOWAIT, nil) // after an error the caller reaps nothing, and calls again
}

// descendants lists the live descendants of this process. Parents come first, so
// that a shell is told to stop before it sees a child end and starts the next.
func descendants(int) []process {
	childrenOf := childLister()
	var found []process
	for queue := []int{os.Getpid()}; len(queue) > 0; queue = queue[1:] {
		for _, pid := range childrenOf(queue[0]) {
			// An orphan may have passed to this process since it was listed.
			if s, ok := readStat(pid); ok && (s.parent == queue[0] || s.parent == os.Getpid()) {
				queue = append(queue, pid)
				if !s.dead {
					found = append(found, s.process)
				}
			}
		}
	}
	return found
}

// signal signals p, and nothing that has taken its ID since it was listed.
func (p process) signal(signals ...syscall.Signal) {
	pidfd, err := unix.PidfdOpen(p.pid, 0)
	if err == nil {
		defer closeAll(pidfd)
	}
	if s, ok := readStat(p.pid); !ok || s.startTime != p.startTime {
		return
	}
	for _, signal := range signals {
		// A kernel before 5.3, or a container's filter, has no such call.
		if err != nil || errors.Is(unix.PidfdSendSignal(pidfd, signal, nil, 0), unix.ENOSYS) {
			_ = unix.Kill(p.pid, signal) // what cannot be signaled is counted as a survivor
		}
	}
}

// killChildren kills the children of this process, the newest first.
func killChildren() {
	for _, pid := range slices.Backward(childLister()(os.Getpid())) {
		killWithGroup(pid)
	}
}

// killWithGroup kills a child and its process group. That catches a process
// which forks and exits faster than it can be listed, because the kernel signals
// a group in one step. The child's session is a command's or its supervisor's, so
// the group holds no unrelated process, and it lasts until the child is reaped.
func killWithGroup(child int) {
	_ = unix.Kill(child, unix.SIGKILL)
	if group, err := unix.Getpgid(child); err == nil && group > 1 && group != unix.Getpgrp() {
		_ = unix.Kill(-group, unix.SIGKILL)
	}
}

// killOrphans kills and reaps what dead supervisors have left to this process,
// and returns the IDs. Each supervisor leads a session, so a child in this
// process's own session is none of theirs.
func killOrphans(_ int, isSupervisor func(pid int) bool) (killed []int) {
	own, _ := unix.Getsid(0)
	for _, pid := range childLister()(os.Getpid()) {
		if session, err := unix.Getsid(pid); err == nil && session != own && !isSupervisor(pid) {
			killed = append(killed, pid)
			killWithGroup(pid)
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil) // one that is still dying is reaped by the next call
		}
	}
	return killed
}

// childLister returns a function that lists the children of a process.
func childLister() func(pid int) []int {
	if unix.Access("/proc/thread-self/children", unix.R_OK) == nil {
		return listedChildren
	}
	return scanProcessTable()
}

func listedChildren(pid int) (children []int) {
	tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
	for _, task := range numberedEntries(tasks) {
		list, _ := os.ReadFile(tasks + strconv.Itoa(task) + "/children") // a thread may have ended
		children = append(children, numbers(strings.Fields(string(list)))...)
	}
	return children
}

// scanProcessTable reads the whole process table, for a kernel built without lists of children.
func scanProcessTable() func(pid int) []int {
	children := map[int][]int{}
	for _, pid := range numberedEntries("/proc") {
		if s, ok := readStat(pid); ok {
			children[s.parent] = append(children[s.parent], pid)
		}
	}
	return func(pid int) []int { return children[pid] }
}

func numberedEntries(path string) []int {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1) // the process may end meanwhile
	return numbers(names)
}

func numbers(words []string) (list []int) {
	for _, word := range words {
		if n, err := strconv.Atoi(word); err == nil {
			list = append(list, n)
		}
	}
	return list
}

// stat is what /proc/PID/stat says.
type stat struct {
	process
	parent int
	dead   bool
}

func readStat(pid int) (stat, bool) {
	const state, parent, threads, startTime = 0, 1, 17, 19 // counted from the field after the name
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name is in parentheses, and may itself contain parentheses.
	fields := strings.Fields(string(data[bytes.LastIndexByte(data, ')')+1:]))
	if err != nil || len(fields) <= startTime {
		return stat{}, false
	}
	s := stat{process: process{pid: pid, busy: fields[state] == "R" || fields[state] == "D"}}
	s.parent, _ = strconv.Atoi(fields[parent])
	s.startTime, _ = strconv.ParseUint(fields[startTime], 10, 64)
	// A process whose first thread has ended looks like a zombie while the others run.
	s.dead = fields[state] == "X" || fields[state] == "Z" && fields[threads] == "1"
	return s, true
}
