//go:build soak && linux

package soak

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// Pools and heaps grow to fit the busiest moment so far. These allow for that,
// and are far below what a leak on each call or each fault adds up to in a full run.
const (
	spareMiB         = 10
	spareDescriptors = 16
)

// usage holds what each long-lived process held after each round.
type usage map[string][]held

// held is what an idle process holds. Its memory leaves out the pages of files.
type held struct{ mib, descriptors int }

func (u *usage) sample(shelteredHost, survivingHost int) {
	if *u == nil {
		*u = usage{}
	}
	processes := map[string]int{"host": shelteredHost, "host with faults": survivingHost}
	for _, name := range plugins {
		processes[name] = testkit.PluginPID(shelteredHost, name)
	}
	for name, pid := range processes {
		kib, _ := strconv.Atoi(statusField(pid, "RssAnon"))
		descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		(*u)[name] = append((*u)[name], held{kib >> 10, len(descriptors)})
	}
}

// ends returns the most that was held in the first quarter of the rounds and the
// least in the last. A garbage collector's tide moves neither up; a leak does.
func ends(samples []held, of func(held) int) (early, late int) {
	byValue := func(a, b held) int { return cmp.Compare(of(a), of(b)) }
	quarter := min(len(samples), max(2, len(samples)/4))
	return of(slices.MaxFunc(samples[:quarter], byValue)), of(slices.MinFunc(samples[len(samples)-quarter:], byValue))
}

func memory(h held) int      { return h.mib }
func descriptors(h held) int { return h.descriptors }

func (u usage) check(t *testing.T) {
	for name, samples := range u {
		if early, late := ends(samples, memory); late > early+spareMiB {
			t.Errorf("the memory of %q grew from %d to %d MiB: %v", name, early, late, samples)
		}
		if early, late := ends(samples, descriptors); late > early+spareDescriptors {
			t.Errorf("the descriptors of %q grew from %d to %d: %v", name, early, late, samples)
		}
	}
}

func (u usage) print() {
	for _, name := range slices.Sorted(maps.Keys(u)) {
		earlyMiB, lateMiB := ends(u[name], memory)
		early, late := ends(u[name], descriptors)
		fmt.Printf("%-17s %2d -> %2d MiB, %2d -> %2d descriptors\n", name+":", earlyMiB, lateMiB, early, late)
	}
}
