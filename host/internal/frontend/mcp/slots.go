package mcp

import (
	"context"
	"sync"
	"sync/atomic"
)

// spareSlots lets calls go on while the answers to others are being written.
const spareSlots = 8

// slots bounds the calls that have begun and whose answers are not yet written.
// The gate's limit ends with the run, so on its own it would let results pile up
// for a client that has stopped reading. The limit may change between calls.
type slots struct {
	maxCalls func() int
	used     atomic.Int64
	first    chan struct{} // held by the first of the calls that wait
	freed    chan struct{}
}

func newSlots(maxCalls func() int) *slots {
	return &slots{maxCalls: maxCalls, first: make(chan struct{}, 1), freed: make(chan struct{}, 1)}
}

// acquire waits for a slot, or until ctx ends: a canceled call needs none to be
// refused. Calling release again does nothing.
func (s *slots) acquire(ctx context.Context) (release func()) {
	select {
	case s.first <- struct{}{}:
		defer func() { <-s.first }()
	case <-ctx.Done():
		return func() {}
	}
	for s.full() {
		select {
		case <-s.freed:
		case <-ctx.Done():
			return func() {}
		}
	}
	s.used.Add(1)
	return sync.OnceFunc(func() {
		s.used.Add(-1)
		wake(s.freed)
	})
}

func (s *slots) full() bool {
	used := int(s.used.Load())
	// The first test spares most calls a look at the configuration file.
	return used > spareSlots && used >= s.maxCalls()+spareSlots
}

// wake signals on a channel with a buffer of one, and never waits.
func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
