package app

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// SessionOptions choose the agent and the workspace. Both may be empty.
type SessionOptions struct {
	// Agent defaults to `default`, else to the only one.
	Agent string
	// Workspace defaults to the agent's working directory, else to the current one.
	Workspace string
	// Forgetful ignores remembered approvals, so as to see the policy alone.
	Forgetful bool
}

// Session is one agent in one workspace. It is safe for concurrent use.
type Session struct {
	id       string
	host     *Host
	asked    SessionOptions
	helper   *helper // nil unless create_agent made it
	lastView atomic.Pointer[view]

	ctx    context.Context // its calls stop when it ends
	cancel context.CancelFunc
	mu     sync.Mutex // no call enters once ctx has ended
	calls  sync.WaitGroup
	closed sync.Once
}

// OpenSession starts a session, which must be closed.
func (h *Host) OpenSession(opts SessionOptions) (*Session, error) {
	return h.openSession(h.ctx, &Session{asked: opts})
}

func (h *Host) openSession(parent context.Context, s *Session) (*Session, error) {
	if parent.Err() != nil {
		return nil, errClosing
	}
	s.host, s.id = h, strings.ToLower(rand.Text()[:16])
	if _, err := s.currentView(); err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(parent)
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
func (s *Session) Info() sdk.Session { return s.lastView.Load().session }

// Done is closed when the session begins to close.
func (s *Session) Done() <-chan struct{} { return s.ctx.Done() }

// enter counts a call in, and ties its context to the session's.
func (s *Session) enter(ctx context.Context) (_ context.Context, leave func(), _ error) {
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

// Close stops all that runs in the session and in its helpers', and waits for that.
func (s *Session) Close() {
	s.closed.Do(func() {
		s.mu.Lock()
		s.cancel()
		s.mu.Unlock()
		s.calls.Wait()
		s.host.closeSessions(func(other *Session) bool { return other.helper != nil && other.helper.creator == s })
		s.host.plugins.EndSession(s.id)
		s.host.sessions.Delete(s.id)
	})
}

// Warm gets ready, in the background, what the first call will need.
func (s *Session) Warm() {
	v := s.lastView.Load()
	if s.host.expectCommands && v.edition.config.Execution.Enabled && v.holds(config.LocalExecution) {
		v.edition.roster.Plugin(shellPlugin).Warm()
	}
	go func() {
		if store, err := s.host.Record(); err == nil { // else the first call says why
			store.Warm()
		}
	}()
}

// Tool describes a tool that is on offer.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	Capability  string `json:"capability"`
	// Plugin is empty for the host's own tools.
	Plugin       string          `json:"plugin,omitempty"`
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema"`
	ReadOnly     bool            `json:"read_only"`
	Idempotent   bool            `json:"idempotent"`
	OpenWorld    bool            `json:"open_world"`
}

// Tools lists the tools on offer.
func (s *Session) Tools(ctx context.Context) []Tool {
	tools := []Tool{}
	v, err := s.currentView()
	if err != nil {
		return tools
	}
	c := v.edition.catalog(ctx, listingPatience)
	for _, t := range c.tools {
		if clash, ok := c.clashes[t.GetName()]; ok {
			if clash.first == t {
				s.host.log.Error("a tool is left out", "cause", clash)
			}
		} else if v.offers(t) == nil {
			tools = append(tools, t.describe())
		}
	}
	return tools
}

func (t *tool) describe() Tool {
	described := Tool{
		Name: t.GetName(), Title: t.GetTitle(), Description: t.GetDescription(), Capability: t.capability,
		InputSchema: t.GetInputSchema(), OutputSchema: resultSchema(t.GetOutputSchema()),
		ReadOnly: t.GetReadOnly(), Idempotent: t.GetIdempotent(), OpenWorld: t.GetOpenWorld(),
	}
	if t.plugin != nil {
		described.Plugin = t.plugin.Name
	}
	return described
}

// Offered returns nil if the tool is on offer, and else the refusal that a call
// of it would get.
func (s *Session) Offered(ctx context.Context, tool string) error {
	return (&call{Request: gate.Request{Tool: tool}, session: s}).grant(ctx)
}
