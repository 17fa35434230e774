//go:build soak && linux

package soak

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// resources are what an idle process may hold more and more of. Pools and heaps
// grow to fit the busiest moment so far. The spare allows for that, and is far
// below what a leak on each call or each fault adds up to in a full run.
var resources = []struct {
	name    string
	spare   int
	measure func(pid int) int
}{
	{"MiB", 16, func(pid int) int {
		kib, _ := strconv.Atoi(statusField(pid, "RssAnon")) // leaves out the pages of files
		return kib >> 10
	}},
	{"descriptors", 16, func(pid int) int { return len(links(pid, "fd")) }},
	{"watches", 2, watches},
	{"mounts", 0, func(pid int) int { return mountsBelow(procFile(pid, "mountinfo"), "") }},
	{"ports", 4, func(pid int) int { return len(listeners(pid)) }},
}

// usage holds what each long-lived process held after each round, by the name of
// the process and of the resource.
type usage map[string]map[string][]int

func (u usage) sample(h *host) {
	processes := map[string]int{"host": h.pid()}
	if h.role == sheltered {
		for _, name := range plugins {
			processes[name] = testkit.PluginPID(h.pid(), name)
		}
		for _, holder := range processesNamed(h.pid(), sandboxHolder) {
			processes["sandbox"] = holder
		}
	}
	for process, pid := range processes {
		name := fmt.Sprint(h.role, " ", h.workspace.agent, " ", process)
		if u[name] == nil {
			u[name] = map[string][]int{}
		}
		for _, resource := range resources {
			u[name][resource.name] = append(u[name][resource.name], resource.measure(pid))
		}
	}
}

// ends returns the most that was held in the first quarter of the rounds and the
// least in the last. A garbage collector's tide moves neither up; a leak does.
func ends(samples []int) (early, late int) {
	quarter := min(len(samples), max(2, len(samples)/4))
	return slices.Max(samples[:quarter]), slices.Min(samples[len(samples)-quarter:])
}

func (u usage) check(t *testing.T) {
	for name, held := range u {
		for _, resource := range resources {
			if early, late := ends(held[resource.name]); late > early+resource.spare {
				t.Errorf("the %s grew from %d to %d %s: %v", name, early, late, resource.name, held[resource.name])
			}
		}
	}
}

func (u usage) print() {
	for _, name := range slices.Sorted(maps.Keys(u)) {
		fmt.Printf("%-30s", name+":")
		for _, resource := range resources {
			early, late := ends(u[name][resource.name])
			fmt.Printf(" %3d -> %3d %s", early, late, resource.name)
		}
		fmt.Println()
	}
}
