package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/internal/stack"
	"github.com/errand/errand/sdk"
)

const sessionIDLength = 16

// SessionOptions choose the agent and the workspace. Both may be empty.
type SessionOptions struct {
	// Agent defaults to `default`, else to the only one.
	Agent string
	// Workspace defaults to the agent's working directory, else to the current one.
	Workspace string
	// Root is the folder that the client works in. It takes the place of the current one.
	Root string
	// IgnoreGrants ignores remembered approvals, so as to see the policy alone.
	IgnoreGrants bool
}

// Session is one agent in one workspace. It is safe for concurrent use.
type Session struct {
	id         string
	tempName   string // tells the sandbox's temporary folder from others
	host       *Host
	options    SessionOptions
	helper     *helper  // nil unless create_agent made it
	parent     *Session // nil unless ForRun made it
	joined     bool     // another host may have the same session open
	lastConfig atomic.Pointer[sessionConfig]
	root       atomic.Pointer[string] // see SetRoot
	secrets    secrets
	sandbox    confine.Session

	ctx    context.Context // its calls stop when it ends
	cancel context.CancelFunc
	mu     sync.Mutex // no call begins once ctx has ended
	calls  sync.WaitGroup
	closed sync.Once
	later  sync.Mutex // held while a function given to Later runs

	// background has a task for each call that has left a program running. They
	// outlast ctx, since the programs do, and end at the latest with backgroundCtx.
	background     sync.WaitGroup
	backgroundCtx  context.Context
	stopBackground context.CancelFunc
}

// OpenSession starts a session, which must be closed.
func (h *Host) OpenSession(opts SessionOptions) (*Session, error) {
	return h.openSession(h.ctx, &Session{options: opts})
}

func (h *Host) openSession(parent context.Context, s *Session) (*Session, error) {
	if parent.Err() != nil {
		return nil, errClosing
	}
	s.host = h
	s.sandbox.Current = s.currentBoundary
	random := strings.ToLower(rand.Text()[:sessionIDLength])
	s.id = cmp.Or(s.id, random)
	s.tempName = s.id
	if s.parent != nil {
		s.tempName = random // each of a run's subagents has a host, and removes its folder
	}
	if _, err := s.currentConfig(); err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(parent)
	s.backgroundCtx, s.stopBackground = context.WithCancel(context.Background())
	h.sessions.Store(s.id, s)
	return s, nil
}

// Session finds an open session by its id, or returns nil.
func (h *Host) Session(id string) *Session {
	found, _ := h.sessions.Load(id)
	s, _ := found.(*Session)
	return s
}

// Info returns the session's id, agent and workspace.
func (s *Session) Info() sdk.Session { return s.lastConfig.Load().session }

// Done is closed when the session begins to close.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// beginCall makes Close wait for a call until done is called, and returns a
// context that also ends with the session.
func (s *Session) beginCall(ctx context.Context) (_ context.Context, done func(), _ error) {
	s.later.Lock() // the call may be one that reads the last call's row
	defer s.later.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return ctx, nil, sdk.Errorf(sdk.CodeUnavailable, "The session is closed. Open another.")
	}
	s.calls.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.ctx, cancel)
	return ctx, func() {
		stop()
		cancel()
		s.calls.Done()
	}, nil
}

// Later implements [gate.Session]. It must be called during a call.
func (s *Session) Later(f func()) {
	s.later.Lock()
	s.calls.Go(func() {
		defer s.later.Unlock()
		stack.Grow()
		f()
	})
}

// Close stops all that runs in the session and in its helpers', and waits for that.
func (s *Session) Close() {
	s.closed.Do(func() {
		s.mu.Lock()
		s.cancel()
		s.mu.Unlock()
		s.calls.Wait()
		s.host.closeSessions(func(other *Session) bool {
			return other.parent == s || other.helper != nil && other.helper.creator == s
		})
		if !s.joined {
			s.host.plugins.EndSession(s.id)
		}
		s.sandbox.Close()
		s.stopBackground()
		s.background.Wait()
		s.host.sessions.Delete(s.id)
	})
}
