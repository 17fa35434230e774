package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The functions here read /proc, so the tests that use them are for Linux.

func procFile(pid int, name string) string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), name)) // empty once it is gone
	return string(data)
}

// status returns the fields of /proc/PID/stat that follow the name.
func status(pid int) []string {
	stat := procFile(pid, "stat")
	return strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
}

// Alive reports whether a process exists and is no zombie.
func Alive(pid int) bool {
	fields := status(pid)
	return len(fields) > 0 && fields[0] != "Z"
}

// Descendants lists the living processes below root, nearest first.
func Descendants(root int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if fields := status(pid); len(fields) > 1 && fields[0] != "Z" {
				parent, _ := strconv.Atoi(fields[1])
				children[parent] = append(children[parent], pid)
			}
		}
	}
	found := []int{root}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found[1:]
}

// PluginPID returns the process of a host's plugin, or 0 if it is not running.
func PluginPID(host int, name string) int {
	for _, pid := range Descendants(host) {
		exe, _ := os.Readlink(filepath.Join("/proc", strconv.Itoa(pid), "exe"))
		if fields := status(pid); filepath.Base(exe) == "errand-plugin-"+name && len(fields) > 1 && fields[1] == strconv.Itoa(host) {
			return pid
		}
	}
	return 0
}

// AwaitEnd waits until none of the processes is alive.
func AwaitEnd(t testing.TB, pids ...int) {
	t.Helper()
	Eventually(t, "the processes end", func() bool { return !slices.ContainsFunc(pids, Alive) })
}

// PIDIn waits for a command to write a process id and a newline to a file.
func (s *Scratch) PIDIn(name string) int {
	s.t.Helper()
	Eventually(s.t, name+" is written", func() bool { return strings.HasSuffix(s.Get(name), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(s.Get(name)))
	if err != nil {
		s.t.Fatal(err)
	}
	return pid
}

// Mebibytes is the proportional memory of a process and all below it.
func Mebibytes(root int) float64 {
	var kib float64
	for _, pid := range append(Descendants(root), root) {
		if _, rest, ok := strings.Cut(procFile(pid, "smaps_rollup"), "\nPss:"); ok {
			n, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			kib += n
		}
	}
	return kib / 1024
}

// Descriptors counts the open files of a process and all below it.
func Descriptors(root int) int {
	count := 0
	for _, pid := range append(Descendants(root), root) {
		entries, _ := os.ReadDir(filepath.Join("/proc", strconv.Itoa(pid), "fd"))
		count += len(entries)
	}
	return count
}
