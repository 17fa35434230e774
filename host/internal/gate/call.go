package gate

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/secret"
)

// MaxInput bounds the JSON of a call. It has room for the most that a tool
// takes, 8 MiB, with every byte escaped.
const MaxInput = 64 << 20

// Request is a call of a tool.
type Request struct {
	// CallID may be set from [record.NewCallID], by a front end that names the
	// call before it runs.
	CallID string
	Tool   string
	Input  json.RawMessage
	// Client is what the call came through: an MCP client's own name, "cli" or "grpc".
	Client string
	// TooLarge says that the input was over [MaxInput], and Input is only its start.
	TooLarge bool
	// Format says what the caller can pass on to its model.
	Format Format
	// Approval says how long the caller can wait, should the policy ask.
	Approval approval.AskOptions
	// LimitWait is for a client that gives up on slow calls. The call then waits
	// for an approver no longer than `approvals.wait_seconds`.
	LimitWait bool
	// AnswerFirst lets a call with little output return while its result is being
	// added to its row. Waiting for that write adds about 0.07 of a spawn of Bash
	// to a call, which takes `true` and a small read past their limits.
	AnswerFirst bool
	// Running, if set, is called when the call has been allowed and recorded.
	Running func(callID string)
	// Output, if set, gets all raw output as it comes, on the stream
	// [record.Stdout] or [record.Stderr]. While it blocks, so does this call alone.
	Output func(stream string, data []byte)
}

// call is a Request on its way through the gate. Each step fills in a field.
type call struct {
	Request
	gate    *Gate
	session Session
	// delegated marks a [Delegation], and clientAsks is its ClientAsks.
	delegated, clientAsks bool

	hasSlot bool
	target  *Target
	planned *PlannedCall
	secrets *secret.Masker
	verdict policy.Verdict
	grants  []policy.Coverage
	outcome approval.Outcome
	output  *output
	reply   Reply
	fields  []Field
}

func (g *Gate) newCall(session Session, req Request) *call {
	req.CallID = cmp.Or(req.CallID, record.NewCallID())
	return &call{Request: req, gate: g, session: session}
}

// Call takes a call through the gate. Canceling ctx stops it; a command that
// was running still gives its result.
func (g *Gate) Call(ctx context.Context, session Session, req Request) Result {
	c := g.newCall(session, req)
	defer c.release()
	return c.do(ctx)
}

// do takes the call through every step, and records it whether or not it runs.
func (c *call) do(ctx context.Context) Result {
	if err := c.admit(ctx); err != nil {
		return c.refuse(ctx, err)
	}
	entry, err := c.beginRow()
	if err != nil {
		return c.fit(ctx, c.failure(err, nil), nil)
	}
	result := c.run(ctx, entry)
	shown := c.fit(ctx, result, entry)
	if c.AnswerFirst && c.output.isSmall() {
		c.session.Later(func() { c.finishRow(entry, result) })
	} else {
		c.finishRow(entry, result)
	}
	return shown
}

// admit returns nil when the call has a plan that may run.
func (c *call) admit(ctx context.Context) error {
	if err := c.prepare(ctx, false); err != nil {
		return err
	}
	c.loadGrants(ctx)
	if c.verdict.Decision == policy.Ask && !c.clientAsks {
		return c.getApproval(ctx)
	}
	return nil
}

// prepare plans the call and judges the plan. It returns nil if the verdict is
// to allow or to ask.
func (c *call) prepare(ctx context.Context, wantPreview bool) error {
	if err := c.takeSlot(ctx); err != nil {
		return err
	}
	if err := c.lookUp(ctx); err != nil {
		return err
	}
	if err := c.target.NotOffered; err != nil {
		return err
	}
	if err := c.plan(ctx, wantPreview); err != nil {
		return err
	}
	c.secrets = c.session.Secrets(ctx) // after the plan, which may have told of more
	c.judge(ctx)
	if err := c.checkDenial(); err != nil {
		return err
	}
	if err := c.checkUnmaskedReads(); err != nil {
		return err
	}
	return c.checkMarkers()
}

// Refuse records a call that was turned away before it reached the gate.
func (g *Gate) Refuse(ctx context.Context, session Session, req Request, cause error) Result {
	return g.newCall(session, req).refuse(ctx, cause)
}

// Check plans and judges a call, and neither runs nor records it. It answers for
// the policy alone, whether or not the agent is offered the tool.
func (g *Gate) Check(ctx context.Context, session Session, tool string, input json.RawMessage) (policy.Verdict, error) {
	c := g.newCall(session, Request{Tool: tool, Input: input})
	defer c.release()

	if err := c.lookUp(ctx); err != nil {
		return policy.Verdict{}, err
	}
	if err := c.plan(ctx, false); err != nil {
		return policy.Verdict{}, err
	}
	c.judge(ctx)
	c.loadGrants(ctx)
	return c.verdict, nil
}
