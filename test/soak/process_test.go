//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
)

// The first argument of the processes that serve a host, besides its plugins.
const (
	sandboxHolder  = "errand-sandbox"
	supervisor     = "errand-supervisor"
	languageServer = "gopls"
)

func nameOf(pid int) string {
	first, _, _ := strings.Cut(procFile(pid, "cmdline"), "\x00")
	return filepath.Base(first)
}

func processesNamed(root int, name string) []int {
	return slices.DeleteFunc(testkit.Descendants(root), func(pid int) bool { return nameOf(pid) != name })
}

// adoptOrphans makes this process a subreaper. Whatever a killed host or plugin
// leaves is then still a descendant: the audit sees it, and the clean-up ends it.
func adoptOrphans(t *testing.T) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		testkit.Eventually(t, "all descendants end", func() bool {
			left := testkit.Descendants(os.Getpid())
			for _, pid := range left {
				signal(pid, syscall.SIGKILL)
			}
			return len(left) == 0
		})
		reapOrphans()
	})
}

// signal signals a process if it descends from this one, and reports whether it did.
func signal(pid int, sig syscall.Signal) bool {
	// The handle comes first, so that the number cannot pass to a stranger after the check.
	process, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer process.Release() //nolint:errcheck // it fails only on Windows
	return slices.Contains(testkit.Descendants(os.Getpid()), pid) && process.Signal(sig) == nil
}

// reapOrphans must be called only when no child that someone waits for is about to end.
func reapOrphans() {
	for {
		if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name)) // empty once it is gone
	return string(data)
}

// statusField returns the first word of a line of /proc/PID/status.
func statusField(pid int, name string) string {
	_, rest, _ := strings.Cut(procFile(pid, "status"), "\n"+name+":")
	line, _, _ := strings.Cut(rest, "\n")
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return word
}

func describe(pid int) string {
	return fmt.Sprintf("%d %s (state %s, parent %s) %s", pid, statusField(pid, "Name"), statusField(pid, "State"), statusField(pid, "PPid"),
		strings.ReplaceAll(procFile(pid, "cmdline"), "\x00", " "))
}

// checkProcesses fails on all but the given hosts with errand's own binaries and
// a language server below each, and on a child that one of those has not reaped.
func checkProcesses(hosts ...int) error {
	owned := slices.Clone(hosts)
	for _, host := range hosts {
		owned = append(owned, testkit.Descendants(host)...)
		if servers := processesNamed(host, languageServer); len(servers) > 1 {
			return fmt.Errorf("host %d has one project, and the language servers %v", host, servers)
		}
	}
	var left []string
	for _, pid := range testkit.Descendants(os.Getpid()) {
		name := nameOf(pid)
		if !slices.Contains(owned, pid) || !strings.HasPrefix(name, "errand") && name != languageServer {
			left = append(left, describe(pid))
		}
	}
	// A plugin keeps one idle supervisor, and learns of its death when it next needs it.
	excused := map[int]bool{}
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil || testkit.Alive(pid) {
			continue
		}
		parent, _ := strconv.Atoi(statusField(pid, "PPid"))
		switch {
		case !slices.Contains(owned, parent):
		case strings.HasPrefix(supervisor, statusField(pid, "Name")) && !excused[parent]:
			excused[parent] = true
		default:
			left = append(left, describe(pid))
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("processes are left over:\n%s", strings.Join(left, "\n"))
	}
	return err
}
