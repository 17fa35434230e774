package app

import (
	"context"
	"slices"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

var errCanceled = sdk.Errorf(sdk.CodeUnavailable, "The call was canceled before it ran.")

// takeTurn waits until fewer than the configured number of calls are under way.
func (c *call) takeTurn(ctx context.Context) error {
	err := c.session.host.turns.take(ctx)
	c.hasTurn = err == nil
	return err
}

// stepBack gives up the call's plan and its turn, so that a call which waits for
// a person holds up no other.
func (c *call) stepBack() {
	if c.planned != nil {
		c.planned.discard()
		c.planned = nil
	}
	if c.hasTurn {
		c.session.host.turns.give()
		c.hasTurn = false
	}
}

// find looks the tool up under the configuration in force at this moment.
func (c *call) find(ctx context.Context) (err error) {
	if c.view, err = c.session.currentView(); err != nil {
		return err
	}
	c.tool, err = c.view.edition.find(ctx, c.Tool)
	return err
}

// grant checks that the tool is switched on, and that the agent may have it.
func (c *call) grant(ctx context.Context) error {
	if err := c.find(ctx); err != nil {
		return err
	}
	return c.view.offers(c.tool)
}

// plan asks the tool what the call would do.
func (c *call) plan(ctx context.Context, wantPreview bool) (err error) {
	if c.Abridged || len(c.Input) > gate.MaxInput {
		return sdk.Errorf(sdk.CodeTooLarge, "The input is over %d MiB. Send less in one call.", gate.MaxInput>>20)
	}
	req := &pluginv1.PlanRequest{CallId: c.id, Tool: c.Tool, Input: c.Input, Session: c.view.sessionProto, WantPreview: wantPreview}
	if c.tool.GetRunsCommands() {
		req.Execution = c.view.execution
	}
	if c.planned, err = c.tool.plan(ctx, req); err != nil {
		return err
	}
	holdToSandbox(&c.planned.Plan, req.GetExecution().GetSandbox() != nil)
	return nil
}

// holdToSandbox believes that a plan is sandboxed only if a sandbox was given,
// and has the operator asked when a tool would run a program outside it.
func holdToSandbox(plan *sdk.Plan, given bool) {
	has := func(kind sdk.Kind) bool {
		return slices.ContainsFunc(plan.Effects, func(e sdk.Effect) bool { return e.Kind == kind })
	}
	plan.Sandboxed = plan.Sandboxed && given
	if given && !plan.Sandboxed && has(sdk.KindRun) && !has(sdk.KindEscalation) {
		plan.Effects = append(plan.Effects, sdk.Effect{Kind: sdk.KindEscalation, Reason: "this tool runs its command outside the sandbox"})
	}
}

// judge gets the policy's verdict, with remembered approvals taken into account.
func (c *call) judge(ctx context.Context) {
	c.verdict = c.view.judge.Judge(ctx, c.Tool, c.planned.Plan).WithInput(c.Input)
	if c.tool.GetRunsCommands() {
		c.verdict = c.verdict.RunningCommands()
	}
	if c.verdict.Decision != policy.Ask || c.session.asked.Forgetful {
		return
	}
	// If the approvals plugin is down the call still asks, and asking says why
	// that fails.
	if grants, err := c.session.host.approvals.Grants(ctx, c.view.session); err == nil {
		c.verdict = c.verdict.WithGrants(grants)
	}
}

// fingerprint changes when the same input has come to mean something else.
func (c *call) fingerprint() string {
	return c.view.session.Workspace + "\x00" + c.verdict.Fingerprint()
}

// approve returns nil once an approver has allowed the call.
func (c *call) approve(ctx context.Context, preview sdk.Preview) (err error) {
	if c.Hurried {
		c.Approval.MaxWait = c.view.edition.config.Approvals.Wait
	}
	request := approval.NewRequest(c.view.session, c.Tool, c.Input, c.verdict, c.view.edition.config.Approvals.Timeout)
	request.CallID, request.Preview = c.id, preview
	c.outcome, err = c.session.host.approvals.Ask(ctx, request, c.Approval)
	if err != nil {
		return err
	}
	return c.outcome.Err(c.verdict.Message())
}

// run runs exactly the plan that was judged.
func (c *call) run(ctx context.Context, entry *record.Entry) gate.Result {
	// Judging and recording can take long, and a plugin that is told to run and
	// then to stop may have done the work in between.
	if ctx.Err() != nil {
		return c.failure(errCanceled)
	}
	c.ran = true
	if c.Running != nil {
		c.Running(c.id)
	}
	opts := pluginconn.RunOptions{
		Live:     c.Output != nil,
		Readable: func(paths []string) []bool { return c.view.judge.Readable(c.verdict, paths) },
		Output: func(output *pluginv1.Output) {
			stream := record.Stdout
			if output.GetStream() == pluginv1.Stream_STREAM_STDERR {
				stream = record.Stderr
			}
			entry.Output(stream, output.GetData(), output.GetSkipped())
			if c.Output != nil {
				c.Output(stream, output.GetData())
			}
		},
	}
	for _, j := range c.verdict.Effects {
		if j.Resolved != "" {
			opts.Paths = append(opts.Paths, &pluginv1.JudgedPath{Path: []byte(j.Effect.Path), Resolved: []byte(j.Resolved)})
		}
	}
	reply, err := c.planned.run(ctx, opts)
	if err != nil {
		return c.failure(err)
	}
	return c.success(reply)
}
