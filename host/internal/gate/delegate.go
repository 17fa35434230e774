package gate

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// Delegation is a call of a client's own tool. It takes the steps of any call,
// but its run only tells the client to go ahead, and errand never sees its result.
type Delegation struct {
	Request
	// RulesOnly is for a tool of which errand knows little. Unless a rule covers
	// the call, the gate neither decides nor records it.
	RulesOnly bool
	// ClientAsks says that the client asks its user, should the policy ask.
	ClientAsks bool
}

// Ruling is what the client is to do with its call.
type Ruling struct {
	// Decision is empty if the gate has no opinion.
	Decision policy.Decision
	// Reason explains a decision to ask or to deny.
	Reason string
}

// Delegate takes a call of a client's own tool through the gate.
func (g *Gate) Delegate(ctx context.Context, session Session, d Delegation) Ruling {
	c := g.newCall(session, d.Request)
	c.delegated = true
	c.clientAsks = d.ClientAsks
	defer c.release()

	if d.RulesOnly && c.isLeftToDefault(ctx) {
		return Ruling{}
	}
	result := c.do(ctx)
	switch {
	case result.Err != nil:
		return Ruling{Decision: policy.Deny, Reason: result.Text}
	case c.verdict.Decision == policy.Ask && c.clientAsks:
		return Ruling{Decision: policy.Ask, Reason: c.maskedVerdict().Message()}
	}
	return Ruling{Decision: policy.Allow}
}

// isLeftToDefault reports whether nothing restricts the call, and no rule allows all of it.
func (c *call) isLeftToDefault(ctx context.Context) bool {
	if c.lookUp(ctx) != nil || c.plan(ctx, false) != nil {
		return false // the call meets that error again, and is refused
	}
	c.judge(ctx)
	found := false
	for _, j := range c.verdict.Effects {
		if j.Basis == policy.BasisDefault {
			found = true
		} else if j.Decision != policy.Allow {
			return false
		}
	}
	if found && slices.ContainsFunc(c.planned.Plan.Effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindRead }) {
		c.secrets = c.session.Secrets(ctx)
		return c.checkUnmaskedReads() == nil
	}
	return found
}

// checkUnmaskedReads refuses a delegated call that would read a secret, since
// nothing masks what a client's own tool shows the model.
func (c *call) checkUnmaskedReads() error {
	if !c.delegated || len(c.secrets.Secrets()) == 0 {
		return nil
	}
	const instead = "Use the file tools of the MCP server errand on it, which mask secrets."
	for _, j := range c.verdict.Effects {
		if j.Effect.Kind != sdk.KindRead || j.Effect.Possible {
			continue
		}
		if info, err := os.Stat(j.Resolved); err == nil && info.Size() > MaxInput {
			return sdk.Errorf(sdk.CodeDenied, "%s is too large to be checked for secrets. %s", j.Effect.Path, instead)
		}
		if names := c.secretsInFile(j.Resolved); len(names) > 0 {
			return sdk.Errorf(sdk.CodeDenied, "%s holds the value of %s, which %s would show. %s", j.Effect.Path, strings.Join(names, ", "), c.Tool, instead)
		}
	}
	return nil
}
