// Package app is the running host: its configuration, plugins, tools and sessions.
package app

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// call is a gate.Request on its way through the gate.
type call struct {
	gate.Request
	id      string
	session *Session

	hasTurn bool
	view    *view // the session under the configuration that judged the call
	tool    *tool
	planned *planned
	verdict policy.Verdict
	outcome approval.Outcome
	// answered, if set, is the verdict that asked, which the row shows in its place.
	answered *policy.Verdict
	ran      bool
}

// Call takes a call through the gate. Canceling ctx stops it; a command that
// was running still gives its result.
func (s *Session) Call(ctx context.Context, req gate.Request) gate.Result {
	c := &call{Request: req, id: req.CallID, session: s}
	if c.id == "" {
		c.id = record.NewCallID()
	}
	ctx, leave, err := s.enter(ctx)
	if err != nil {
		return c.refuse(ctx, err)
	}
	defer leave()
	defer c.stepBack()

	if err := c.admit(ctx); err != nil {
		return c.refuse(ctx, err)
	}
	entry, err := c.begin()
	if err != nil {
		return c.failure(err)
	}
	return c.finish(entry, c.run(ctx, entry))
}

// admit returns nil when the plan that c holds may run. An approval takes time,
// so after one the call starts over, and runs only if it still means the same.
func (c *call) admit(ctx context.Context) error {
	var approved string // the fingerprint of what an approver saw
	var asked policy.Verdict
	for wantPreview := false; ; {
		if err := c.takeTurn(ctx); err != nil {
			return err
		}
		if err := c.grant(ctx); err != nil {
			return err
		}
		if err := c.plan(ctx, wantPreview); err != nil {
			return err
		}
		switch c.judge(ctx); {
		case c.verdict.Decision == policy.Allow:
			if approved != "" && c.fingerprint() == approved {
				c.answered = &asked // the answer was remembered, and that allows it
			}
			return nil
		case c.verdict.Decision != policy.Ask:
			return sdk.Errorf(sdk.CodeDenied, "%s", c.verdict.Message())
		case c.fingerprint() == approved:
			return nil
		}
		preview := c.planned.Preview
		c.stepBack()
		if wantPreview {
			if err := c.approve(ctx, preview); err != nil {
				return err
			}
			approved, asked = c.fingerprint(), c.verdict
		}
		wantPreview = !wantPreview // a preview is made only for a call that asks
	}
}

// Check plans and judges a call, and neither runs nor records it. It answers for
// the policy alone: see [Session.Offered] for whether the tool may be called.
func (s *Session) Check(ctx context.Context, tool string, input json.RawMessage) (policy.Verdict, error) {
	c := &call{Request: gate.Request{Tool: tool, Input: input}, id: record.NewCallID(), session: s}
	ctx, leave, err := s.enter(ctx)
	if err != nil {
		return policy.Verdict{}, err
	}
	defer leave()
	defer c.stepBack()

	if err := c.find(ctx); err != nil {
		return policy.Verdict{}, err
	}
	if err := c.plan(ctx, false); err != nil {
		return policy.Verdict{}, err
	}
	c.judge(ctx)
	return c.verdict, nil
}
