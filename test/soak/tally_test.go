//go:build soak && linux

package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// The lines of the summary.
const (
	tools   = "tools"
	answers = "answers"
	faults  = "faults"
	audited = "audited"
)

// tally counts what the run did and saw.
type tally struct {
	mu     sync.Mutex
	counts map[string]map[string]int // by line and name
}

func (t *tally) add(line, name string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]map[string]int{tools: {}, answers: {}, faults: {}, audited: {}}
	}
	t.counts[line][name] += n
}

func (t *tally) count(line, name string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.counts[line][name]
}

func (t *tally) print() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, line := range []string{tools, answers, faults, audited} {
		var items []string
		for _, name := range slices.Sorted(maps.Keys(t.counts[line])) {
			items = append(items, fmt.Sprint(t.counts[line][name], " ", name))
		}
		fmt.Printf("%s: %s\n", line, strings.Join(items, ", "))
	}
}
