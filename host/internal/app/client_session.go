package app

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/state"
)

// A client starts one host as its MCP server, and another for each event of its
// hook. They find their common session in one of two ways. Where a process of
// the client is one run, the server announces its session to the hooks below that
// process. Where a process serves many runs, the client names the run in each call.

// ClientRun is one run of a client, as its hook is told of it.
type ClientRun struct {
	// ID is the client's own name for the run.
	ID string
	// NamedInCalls says that the client gives ID to its MCP server as well.
	NamedInCalls bool
}

// Announce lets the hooks of the client that started this host join the session.
func (s *Session) Announce() {
	if err := state.AnnounceSession(s.host.stateDir, s.Info().Agent, s.id); err != nil {
		s.host.log.Warn("the client's own calls will be recorded as another session", "error", err)
	}
}

// JoinSession opens the session of a client's run, which goes on when this host has closed it.
func (h *Host) JoinSession(opts SessionOptions, run ClientRun) (*Session, error) {
	agent, err := h.Config().Agent(opts.Agent)
	if err != nil {
		return nil, err
	}
	s := &Session{options: opts, joined: true}
	if !run.NamedInCalls {
		s.id = state.AnnouncedSession(h.stateDir, agent.Name)
	}
	if s.id == "" && run.ID != "" {
		s.id = runSessionID(agent.Name, run.ID)
	}
	return h.openSession(h.ctx, s)
}

// ForRun returns the session of a run that the client has named in a call. It has
// the agent and the workspace of s, and closes with it.
func (s *Session) ForRun(runID string) (*Session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := runSessionID(s.Info().Agent, runID)
	if run := s.host.Session(id); run != nil {
		return run, nil
	}
	return s.host.openSession(s.ctx, &Session{id: id, options: s.options, parent: s})
}

// runSessionID looks like a random one.
func runSessionID(agent, runID string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q", agent, runID))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:sessionIDLength])
}
