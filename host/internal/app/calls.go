package app

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
)

// Call takes a call through the gate. Canceling ctx stops it, and so does
// closing the session.
func (s *Session) Call(ctx context.Context, req gate.Request) gate.Result {
	ctx, done, err := s.beginCall(ctx)
	if err != nil {
		return s.host.gate.Refuse(ctx, s, req, err)
	}
	defer done()
	ctx = context.WithValue(ctx, loadsEnvrc{}, true) // unlike a check, a call may run the workspace's .envrc
	return s.host.gate.Call(ctx, s, req)
}

// Check plans and judges a call, and neither runs nor records it. It answers for
// the policy alone: see [Session.Offered] for whether the tool may be called.
func (s *Session) Check(ctx context.Context, tool string, input json.RawMessage) (policy.Verdict, error) {
	ctx, done, err := s.beginCall(ctx)
	if err != nil {
		return policy.Verdict{}, err
	}
	defer done()
	return s.host.gate.Check(ctx, s, tool, input)
}

// Offered returns nil if the tool is on offer, and else the refusal that a call
// of it would get.
func (s *Session) Offered(ctx context.Context, tool string) error {
	target, err := s.Lookup(ctx, tool)
	if err != nil {
		return err
	}
	return target.NotOffered
}

// Lookup implements [gate.Session].
func (s *Session) Lookup(ctx context.Context, name string) (*gate.Target, error) {
	current, err := s.configForJudging()
	if err != nil {
		return nil, err
	}
	t, err := current.version.findTool(ctx, name)
	if err != nil {
		return nil, err
	}
	target := &gate.Target{
		Tool:            builtinTool{tool: t.builtin, session: current.session},
		Session:         current.session,
		NotOffered:      current.checkOffered(t),
		RunsCommands:    t.GetRunsCommands(),
		Policy:          current.judge,
		IgnoreGrants:    s.options.IgnoreGrants,
		ApprovalTimeout: current.version.config.Approvals.Timeout,
		ApprovalWait:    current.version.config.Approvals.Wait,
	}
	if t.plugin != nil {
		target.Tool = pluginTool{tool: t, config: current, secrets: &s.secrets, sandbox: &s.sandbox, changedFiles: s.changedFiles}
		target.Observers = append(target.Observers, revoker{session: s, tool: t})
	}
	if current.boundary != nil {
		target.Observers = append(target.Observers, sandboxPreparer{sandbox: &s.sandbox, boundary: current.boundary})
	}
	if current.version.config.KeepsHistory() {
		target.Observers = append(target.Observers, s.historyObserver(t))
	}
	return target, nil
}

// Tools lists the tools on offer.
func (s *Session) Tools(ctx context.Context) []Tool {
	tools := []Tool{}
	current, err := s.currentConfig()
	if err != nil {
		return tools
	}
	c := current.version.catalog(ctx, listWait)
	var missing []string
	for _, t := range c.tools {
		conflict, inConflict := c.conflicts[t.GetName()]
		if inConflict && conflict.first == t {
			s.host.log.Error("a tool is left out", "cause", conflict)
		}
		if inConflict || current.checkOffered(t) != nil {
			missing = append(missing, t.GetName())
			continue
		}
		described := t.describe()
		if t.plugin != nil && !t.plugin.Standard { // a standard plugin's schemas have these already
			described.InputSchema = withProperties(described.InputSchema)
			described.OutputSchema = withProperties(described.OutputSchema)
		}
		tools = append(tools, described)
	}
	for i := range tools {
		tools[i].Description = withoutMentions(tools[i].Description, missing)
	}
	return tools
}

// Warm starts, in the background, what a first call of the tool will need.
func (s *Session) Warm(tool string) {
	s.host.tasks.Go(func() {
		current := s.lastConfig.Load()
		t, err := current.version.findTool(s.ctx, tool)
		if err == nil && t.plugin != nil && current.checkOffered(t) == nil {
			t.plugin.Warm()
		}
	})
	s.host.tasks.Go(func() {
		store, err := s.host.Record()
		if err == nil { // else the first call says why
			store.Warm()
		}
	})
}
