package terminal

import (
	"slices"
	"sync"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

const (
	// maxRunning bounds the running terminals of a session, and maxRunningInAll those of a host.
	maxRunning      = 16
	maxRunningInAll = 128
	// maxEnded is how many of a session's ended terminals can still be read.
	maxEnded = 16
)

// registry holds the terminals of all sessions, the oldest first.
type registry struct {
	mu        sync.Mutex
	terminals []*terminal

	background background
}

// add takes a terminal that is about to start, unless there are too many.
func (r *registry) add(t *terminal) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var running, runningInAll int
	var ended []*terminal
	for _, other := range r.terminals {
		own := other.session == t.session
		switch {
		case !other.hasEnded():
			runningInAll++
			if own {
				running++
			}
		case own:
			ended = append(ended, other)
		}
	}
	if running >= maxRunning {
		return sdk.Errorf(sdk.CodeTooLarge, "this session has %d terminals running, which is the limit; end one with terminal_stop", running)
	}
	if runningInAll >= maxRunningInAll {
		return sdk.Errorf(sdk.CodeTooLarge, "this host has %d terminals running, which is the limit; end one with terminal_stop, or try later", runningInAll)
	}
	slices.SortStableFunc(ended, func(a, b *terminal) int { return a.endedAt.Compare(b.endedAt) })
	forgotten := ended[:max(0, len(ended)-maxEnded)]
	r.terminals = append(slices.DeleteFunc(r.terminals, func(other *terminal) bool { return slices.Contains(forgotten, other) }), t)
	return nil
}

// of returns a session's terminals.
func (r *registry) of(session string) []*terminal {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.terminals), func(t *terminal) bool { return t.session != session })
}

// find gives the same answer for another session's terminal as for none.
func (r *registry) find(call *sdk.Call, id string) (*terminal, error) {
	for _, t := range r.of(call.Session.ID) {
		if t.id == id {
			return t, nil
		}
	}
	return nil, sdk.Errorf(sdk.CodeNotFound, "this session has no terminal %q; terminal_list shows those it has", plaintext.Clip(id, 40))
}

// end stops and forgets the chosen terminals, and returns when their processes are gone.
func (r *registry) end(chosen func(*terminal) bool) {
	var ending []*terminal
	r.mu.Lock()
	r.terminals = slices.DeleteFunc(r.terminals, func(t *terminal) bool {
		if !chosen(t) {
			return false
		}
		t.stop()
		ending = append(ending, t)
		return true
	})
	r.mu.Unlock()
	for _, t := range ending {
		<-t.ended
	}
}
