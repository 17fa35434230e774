package app

import (
	"context"
	"slices"
	"sync"
)

// turns bounds the calls that are under way, first come first served. Unlike a
// semaphore's, its limit can change.
type turns struct {
	mu      sync.Mutex
	limit   int
	taken   int
	waiting []chan struct{}
}

func (t *turns) take(ctx context.Context) error {
	t.mu.Lock()
	if t.taken < t.limit {
		t.taken++
		t.mu.Unlock()
		return nil
	}
	turn := make(chan struct{})
	t.waiting = append(t.waiting, turn)
	t.mu.Unlock()

	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.waiting, turn); i >= 0 {
		t.waiting = slices.Delete(t.waiting, i, i+1)
	} else { // the turn came at the same moment
		t.taken--
		t.passOn()
	}
	return ctx.Err()
}

func (t *turns) give() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.taken--
	t.passOn()
}

// alone reports whether the caller's turn is the only one.
func (t *turns) alone() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.taken == 1 && len(t.waiting) == 0
}

func (t *turns) setLimit(limit int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.limit = limit
	t.passOn()
}

func (t *turns) passOn() {
	for ; t.taken < t.limit && len(t.waiting) > 0; t.taken++ {
		close(t.waiting[0])
		t.waiting = t.waiting[1:]
	}
}
