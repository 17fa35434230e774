package terminal

import (
	"context"
	"sync"
)

// background knows which call each terminal is running for: the one that started
// it, or the last that typed into it. The host gives that call the terminal's changes.
type background struct {
	mu    sync.Mutex
	calls map[*terminal]*backgroundCall
}

type backgroundCall struct {
	id string
	// done is closed when the terminal ends, or a later call takes its place.
	done chan struct{}
}

// assign makes callID the call that t runs for.
func (b *background) assign(t *terminal, callID string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.calls == nil {
		b.calls = map[*terminal]*backgroundCall{}
	}
	if earlier := b.calls[t]; earlier != nil {
		close(earlier.done)
	} else {
		go b.forgetWhenEnded(t)
	}
	b.calls[t] = &backgroundCall{id: callID, done: make(chan struct{})}
}

func (b *background) forgetWhenEnded(t *terminal) {
	<-t.ended
	b.mu.Lock()
	defer b.mu.Unlock()
	close(b.calls[t].done)
	delete(b.calls, t)
}

// wait returns when no terminal is running for the call.
func (b *background) wait(ctx context.Context, callID string) {
	if call := b.find(callID); call != nil {
		select {
		case <-call.done:
		case <-ctx.Done():
		}
	}
}

func (b *background) find(callID string) *backgroundCall {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, call := range b.calls {
		if call.id == callID {
			return call
		}
	}
	return nil
}
