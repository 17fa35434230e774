package app

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// keptOfOversized is how much of a too_large input the record keeps.
const keptOfOversized = 4 << 10

// refuse records a call that will not run, and returns its result.
func (c *call) refuse(ctx context.Context, cause error) gate.Result {
	if ctx.Err() != nil {
		cause = errCanceled
	}
	result := c.failure(cause)
	row := c.row()
	row.Result = result.JSON
	if result.Err.Code == sdk.CodeTooLarge {
		row.Input = row.Input[:min(len(row.Input), keptOfOversized)]
	}
	store, err := c.session.host.Record()
	if err == nil {
		err = store.Refuse(row)
	}
	if err != nil {
		c.session.host.log.Error("a refused call could not be recorded", "call_id", c.id, "error", err)
	}
	c.session.host.log.Info("a call was refused", "call_id", c.id, "code", result.Err.Code)
	return result
}

// begin writes the row of a call that is about to run.
func (c *call) begin() (entry *record.Entry, err error) {
	// The row of the call before is whole by the time another runs.
	c.session.host.completing.Lock()
	c.session.host.completing.Unlock() //nolint:staticcheck // it only waits
	store, err := c.session.host.Record()
	if err == nil {
		entry, err = store.Begin(c.row())
	}
	if err != nil {
		c.session.host.log.Error("a call could not be recorded, and did not run", "call_id", c.id, "error", err)
		return nil, sdk.Errorf(sdk.CodeUnavailable, "The call did not run, because it could not be recorded: %v. Tell the operator.", err)
	}
	return entry, nil
}

func (c *call) row() record.Row {
	who := c.session.lastView.Load().session
	if c.view != nil {
		who = c.view.session
	}
	verdict := &c.verdict
	if c.answered != nil {
		verdict = c.answered
	}
	row := record.Row{
		CallID: c.id, Session: who.ID, Agent: who.Agent, Workspace: who.Workspace, Tool: c.Tool, Input: c.Input,
		Approver: c.outcome.Approver,
	}
	if len(row.Input) == 0 {
		row.Input = json.RawMessage("{}")
	}
	if verdict.Decision == "" {
		return row
	}
	row.SetVerdict(*verdict)
	decisive := verdict.Decisive()
	if decisive.GrantID != "" && row.Approver == "" {
		row.Approver = "remembered approval " + decisive.GrantID
	}
	return row
}

// finish completes the row. The call has happened, so its result is returned
// even if that fails.
func (c *call) finish(entry *record.Entry, result gate.Result) gate.Result {
	host := c.session.host
	complete := func() {
		if err := entry.Finish(result.JSON); err != nil {
			host.log.Error("a result could not be recorded", "call_id", c.id, "error", err)
		}
		if c.ran {
			host.log.Info("a tool ran", "call_id", c.id, "tool", c.Tool)
		}
	}
	result.Ran = c.ran
	if c.Hurried && host.turns.alone() && host.completing.TryLock() {
		c.session.calls.Add(1)
		host.crew.Go(func() {
			defer c.session.calls.Done()
			defer host.completing.Unlock()
			complete()
		})
	} else {
		complete()
	}
	return result
}
