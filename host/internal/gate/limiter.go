package gate

import (
	"context"
	"slices"
	"sync"
)

// Limiter bounds the calls that are under way. It is a semaphore that serves
// its waiters in order, and whose limit can change.
type Limiter struct {
	mu      sync.Mutex
	limit   int
	taken   int
	waiting []chan struct{}
}

// SetLimit sets the number of slots. Calls that hold one keep it.
func (l *Limiter) SetLimit(limit int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.limit = limit
	l.wakeWaiters()
}

func (l *Limiter) acquire(ctx context.Context) error {
	l.mu.Lock()
	if l.taken < l.limit {
		l.taken++
		l.mu.Unlock()
		return nil
	}
	ready := make(chan struct{})
	l.waiting = append(l.waiting, ready)
	l.mu.Unlock()

	select {
	case <-ready:
		return nil
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, ready); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	} else { // it was given a slot at the same moment
		l.taken--
		l.wakeWaiters()
	}
	return ctx.Err()
}

func (l *Limiter) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.taken--
	l.wakeWaiters()
}

func (l *Limiter) wakeWaiters() {
	for l.taken < l.limit && len(l.waiting) > 0 {
		close(l.waiting[0])
		l.waiting = l.waiting[1:]
		l.taken++
	}
}
