//go:build unix

package supervisor

import (
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	// maxIdle bounds the supervisors that wait for a command.
	maxIdle = 8
	// idleTime is how long more than one of them is kept.
	idleTime = 10 * time.Second
)

// Pool runs commands. The zero value is ready for use, from many goroutines.
//
// On Linux the process that uses one becomes a subreaper too, and when a
// supervisor is killed, it kills every child of its own that is neither a
// supervisor nor in its own session.
type Pool struct {
	// Spawn starts the supervisors. If it is nil, they are children of this process.
	Spawn Spawner

	mu        sync.Mutex
	idle      []*handle // the latest last
	trimTimer *time.Timer
	closed    bool
	// exiting counts the supervisors that have been shut down and not yet reaped.
	exiting sync.WaitGroup
	// spare is made while one command runs, for the next. It has never been used.
	spare *pipes
}

// Warm starts a supervisor unless one is idle, so that the next command finds it ready.
func (p *Pool) Warm() {
	if h, err := p.take(); err == nil { // on failure, the next command tries again and reports it
		p.put(h)
	}
}

// Close ends the idle supervisors. Running commands are for their callers to cancel.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.trim(0)
	if p.spare != nil {
		p.spare.close()
		p.spare = nil
	}
	p.exiting.Wait()
}

// takePipes returns new pipes for a command's stdout and stderr.
func (p *Pool) takePipes(stdout, stderr io.Writer) (out *pipes, err error) {
	p.mu.Lock()
	out, p.spare = p.spare, nil
	p.mu.Unlock()
	if out == nil {
		out, err = openPipes()
		if err != nil {
			return nil, err
		}
	}
	out.streams[0].to, out.streams[1].to = stdout, stderr
	return out, nil
}

func (p *Pool) prepareSparePipes() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare == nil && !p.closed {
		p.spare, _ = openPipes() // on failure, takePipes tries again and reports it
	}
}

func (p *Pool) take() (*handle, error) {
	p.mu.Lock()
	closed := p.closed
	var h *handle
	if last := len(p.idle) - 1; last >= 0 {
		h, p.idle = p.idle[last], p.idle[:last]
	}
	p.mu.Unlock()
	switch {
	case closed:
		return nil, ErrClosed
	case h != nil:
		return h, nil
	}
	spawn := p.Spawn
	if spawn == nil {
		spawn = spawnSelf
	}
	h, err := newHandle(spawn)
	if err != nil {
		return nil, fmt.Errorf("cannot start a supervisor for the command: %w", err)
	}
	return h, nil
}

func (p *Pool) put(h *handle) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, h)
	if p.closed {
		p.trim(0)
	}
	p.trim(maxIdle)
	if len(p.idle) > 1 && p.trimTimer == nil {
		p.trimTimer = time.AfterFunc(idleTime, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.trimTimer = nil
			p.trim(1)
		})
	}
}

// trim shuts down idle supervisors, the longest idle first, until keep are left.
func (p *Pool) trim(keep int) {
	for ; len(p.idle) > keep; p.idle = p.idle[1:] {
		h := p.idle[0]
		p.exiting.Go(func() { h.shutdown() })
	}
}
