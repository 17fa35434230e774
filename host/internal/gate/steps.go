package gate

import (
	"context"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// takeSlot waits until fewer than the configured number of calls are under way.
func (c *call) takeSlot(ctx context.Context) error {
	if c.hasSlot {
		return nil
	}
	err := c.gate.Limiter.acquire(ctx)
	c.hasSlot = err == nil
	return err
}

// release gives up the call's plan and its slot.
func (c *call) release() {
	c.closePlan()
	if c.hasSlot {
		c.gate.Limiter.release()
		c.hasSlot = false
	}
}

func (c *call) closePlan() {
	if c.planned != nil {
		c.planned.Close()
		c.planned = nil
	}
}

// lookUp finds the tool under the configuration in force at this moment.
func (c *call) lookUp(ctx context.Context) (err error) {
	c.target, err = c.session.Lookup(ctx, c.Tool)
	return err
}

// plan asks the tool what the call would do.
func (c *call) plan(ctx context.Context, wantPreview bool) (err error) {
	if c.TooLarge || len(c.Input) > MaxInput {
		return sdk.Errorf(sdk.CodeTooLarge, "The input is over %d MiB. Send less in one call.", MaxInput>>20)
	}
	c.closePlan()
	c.planned, err = c.target.Tool.Plan(ctx, PlanRequest{CallID: c.CallID, Input: c.Input, WantPreview: wantPreview, Format: c.Format.forTool()})
	return err
}

// judge gets the policy's verdict on the plan.
func (c *call) judge(ctx context.Context) {
	c.verdict = c.target.Policy.Judge(ctx, c.Tool, c.planned.Plan).WithInput(c.Input)
	if c.target.RunsCommands {
		c.verdict = c.verdict.RunningCommands()
	}
	if len(c.grants) > 0 {
		c.verdict = c.verdict.WithGrants(c.grants)
	}
}

// loadGrants applies remembered approvals to a verdict that asks. They are
// loaded once, so that an answer of "always" cannot allow this very call after
// it has come to differ from what was shown.
func (c *call) loadGrants(ctx context.Context) {
	if c.verdict.Decision != policy.Ask || c.target.IgnoreGrants {
		return
	}
	grants, err := c.gate.Approver.Grants(ctx, c.target.Session)
	if err != nil {
		return // the call still asks, and asking says what is wrong with the approver
	}
	c.grants = grants
	c.verdict = c.verdict.WithGrants(grants)
}

// checkDenial returns the refusal for any verdict but allow and ask.
func (c *call) checkDenial() error {
	if c.verdict.Decision == policy.Allow || c.verdict.Decision == policy.Ask {
		return nil
	}
	return sdk.Errorf(sdk.CodeDenied, "%s", c.maskedVerdict().Message())
}
