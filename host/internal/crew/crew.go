// Package crew runs jobs on goroutines that are kept for the next job. A new
// goroutine grows its stack by copying it, and from deep within gRPC or SQLite
// that shows in the time of a small call.
package crew

import (
	"context"
	"sync/atomic"
)

// maxIdle bounds the goroutines that wait for a job.
const maxIdle = 8

// Crew is safe for concurrent use.
type Crew struct {
	dismissed <-chan struct{}
	jobs      chan func()
	idle      atomic.Int32
}

// New returns a crew that keeps goroutines until ctx ends. It still runs jobs after that.
func New(ctx context.Context) *Crew {
	return &Crew{dismissed: ctx.Done(), jobs: make(chan func())}
}

// Go runs job at once, as a go statement would.
func (c *Crew) Go(job func()) {
	select {
	case c.jobs <- job:
	default:
		go c.work(job)
	}
}

func (c *Crew) work(job func()) {
	for ; job != nil; job = c.next() {
		job()
	}
}

// next returns nil when the goroutine is not needed any more.
func (c *Crew) next() func() {
	defer c.idle.Add(-1)
	if c.idle.Add(1) > maxIdle {
		return nil
	}
	select {
	case job := <-c.jobs:
		return job
	case <-c.dismissed:
		return nil
	}
}
