package confine

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
)

const (
	// maxCovers keeps well below the kernel's limit on mounts.
	maxCovers = 10_000
	// watchInterval is the pause between two looks at changes while no command starts.
	watchInterval = 20 * time.Millisecond
)

// fileGuard keeps the covers of one namespace true to the policy and to the disk.
// While nothing that matters has changed, that costs a command one system call.
type fileGuard struct {
	namespace namespace.Address

	mu       sync.Mutex
	closed   bool
	watcher  *watcher
	boundary *Boundary
	scanner  *scanner
	// anchors is where the scanner's patterns started, with links resolved.
	anchors []string
	plan    *coverPlan
	// applied says that the plan is in place.
	applied bool
	// urgent has the paths whose changes do not wait for the next command. A path
	// stays in it when its file is gone, since some editors move the old file away
	// before they write the new one.
	urgent map[string]bool
}

func newFileGuard(address namespace.Address) *fileGuard {
	g := &fileGuard{namespace: address, watcher: newWatcher(), plan: &coverPlan{}, urgent: map[string]bool{}}
	go g.restoreCovers()
	return g
}

func (g *fileGuard) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.closed = true
	g.watcher.close()
}

// update covers what the boundary calls for, and returns the paths that may not be created.
func (g *fileGuard) update(b *Boundary) (reserved []string, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, errors.New("the session's sandbox has ended")
	}
	err = g.updateLocked(b)
	return g.plan.reserved, err
}

func (g *fileGuard) updateLocked(b *Boundary) error {
	changed := g.watcher.take()
	if g.boundary != b || slices.ContainsFunc(changed, g.plan.dependsOn) {
		g.applied = false
	}
	if g.boundary != b || !g.applied && !slices.Equal(g.anchors, resolveAll(g.scanner.anchors())) {
		g.boundary, g.scanner = b, newScanner(b, g.watcher)
		g.anchors = resolveAll(g.scanner.anchors())
		// Watching the way to each anchor comes first, so that none appears unnoticed.
		new(coverPlan).watch(g.watcher, g.scanner.anchors())
		g.scanner.scanAll()
		for _, path := range g.scanner.toolSettings {
			g.urgent[path] = true
		}
	} else if len(changed) > 0 && g.scanner.rescan(changed) {
		g.applied = false
	}
	if g.applied {
		return nil
	}

	g.plan = planCovers(b, g.scanner, g.plan)
	if len(g.plan.covers) > maxCovers {
		return &sandbox.Refusal{
			Reason: fmt.Sprintf("the policy denies more than %d separate files", maxCovers),
			Fix:    "deny whole folders, with a pattern that ends in /**",
		}
	}
	maps.Copy(g.urgent, g.plan.covered)
	err := g.namespace.SetCovers(g.plan.covers)
	g.applied = err == nil
	return err
}

// restoreCovers guards running commands. When a program outside replaces a file,
// as editors and git do to save one, the kernel drops the mount that covered it.
func (g *fileGuard) restoreCovers() {
	for g.watcher.wait() {
		g.mu.Lock()
		if !g.closed && g.boundary != nil && g.watcher.touches(g.urgent) {
			_ = g.updateLocked(g.boundary) // the next command tries again, and reports the error
		}
		g.mu.Unlock()
		time.Sleep(watchInterval)
	}
}
