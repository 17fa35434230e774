//go:build soak && linux

package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/testkit"
)

// checkKernel fails on a namespace, a mount or a port that none of the given
// idle hosts needs. With no host, there must be none at all.
func (s *soak) checkKernel(hosts ...int) error {
	self := os.Getpid()
	if mounts := procFile(self, "mountinfo"); mountsBelow(mounts, s.scratch.Root) != 1 {
		return fmt.Errorf("more than the soak's own disk is mounted:\n%s", mounts)
	}
	if open := listeners(self); len(open) != 1 {
		return fmt.Errorf("more ports are open than the soak's own server has: %v", open)
	}
	for _, host := range hosts {
		holders := processesNamed(host, sandboxHolder)
		if len(holders) > 1 {
			return fmt.Errorf("host %d has one session, and the sandboxes %v", host, holders)
		}
		if err := checkNamespaces(host, append(holders, self)); err != nil {
			return err
		}
	}
	return nil
}

// checkNamespaces fails if a host or a process below it keeps a namespace alive
// that none of the owners is in. A socket does that too.
func checkNamespaces(host int, owners []int) error {
	var namespaces []string
	var tables string
	for _, owner := range owners {
		namespaces = append(namespaces, links(owner, "ns")...)
		for _, table := range []string{"net/unix", "net/tcp", "net/tcp6"} {
			tables += procFile(owner, table)
		}
	}
	known := strings.Fields(tables)
	for _, pid := range append(testkit.Descendants(host), host) {
		for _, namespace := range links(pid, "ns") {
			if !slices.Contains(namespaces, namespace) {
				return fmt.Errorf("%s is left in %s", describe(pid), namespace)
			}
		}
		for _, file := range links(pid, "fd") {
			inode, isSocket := strings.CutPrefix(strings.TrimSuffix(file, "]"), "socket:[")
			if isSocket && !slices.Contains(known, inode) {
				return fmt.Errorf("%s holds %s, which is closed or in a sandbox that has ended", describe(pid), file)
			}
		}
	}
	return nil
}

// links returns the targets of the links in a folder of /proc/PID.
func links(pid int, folder string) (targets []string) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s/*", pid, folder)) // the pattern is well formed
	for _, path := range paths {
		if target, err := os.Readlink(path); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

func mountsBelow(mountinfo, dir string) int { return strings.Count(mountinfo, " "+dir+"/") }

// listeners returns the TCP addresses that are listened on in a process's network.
func listeners(pid int) (addresses []string) {
	const address, state, listening = 1, 3, "0A"
	for line := range strings.Lines(procFile(pid, "net/tcp") + procFile(pid, "net/tcp6")) {
		if fields := strings.Fields(line); fields[state] == listening {
			addresses = append(addresses, fields[address])
		}
	}
	return addresses
}

// watches counts the folders and files that a process watches with inotify.
func watches(pid int) (count int) {
	entries, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fdinfo", pid)) // none once it is gone
	for _, entry := range entries {
		count += strings.Count(procFile(pid, "fdinfo/"+entry.Name()), "inotify wd:")
	}
	return count
}
