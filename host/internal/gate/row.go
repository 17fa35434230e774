package gate

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// keptOfTooLarge is how much of a too_large input the record keeps.
const keptOfTooLarge = 4 << 10

// refuse records a call that will not run, and returns its result.
func (c *call) refuse(ctx context.Context, cause error) Result {
	if ctx.Err() != nil {
		cause = errCanceled
	}
	c.secrets = c.session.Secrets(ctx) // the call may have failed before it got them
	result := c.failure(cause, nil)
	if result.Err.Code == sdk.CodeTooLarge {
		start := c.Input[:min(len(c.Input), keptOfTooLarge)]
		c.Input = json.RawMessage(c.secrets.MaskPiece(string(start)))
	} else if !json.Valid(c.Input) {
		// After a stray quote, a secret may stand outside the strings that MaskJSON searches.
		c.Input = json.RawMessage(c.secrets.Mask(string(c.Input)))
	}
	row := c.row()
	row.Result = result.JSON
	if err := c.gate.Recorder.Refuse(row); err != nil {
		c.gate.Log.Error("a refused call could not be recorded", "call_id", c.CallID, "error", err)
	}
	c.gate.Log.Info("a call was refused", "call_id", c.CallID, "code", result.Err.Code)
	return c.fit(ctx, result, nil)
}

// beginRow records a call that is about to run.
func (c *call) beginRow() (Entry, error) {
	entry, err := c.gate.Recorder.Begin(c.row())
	if err != nil {
		c.gate.Log.Error("a call could not be recorded, and did not run", "call_id", c.CallID, "error", err)
		return nil, sdk.Errorf(sdk.CodeUnavailable, "The call did not run, because it could not be recorded: %v. Tell the operator.", err)
	}
	return entry, nil
}

// finishRow records the result. The call has happened, so a failure is only logged.
func (c *call) finishRow(entry Entry, result Result) {
	if err := entry.Finish(result.JSON); err != nil {
		c.gate.Log.Error("a result could not be recorded", "call_id", c.CallID, "error", err)
	}
	if result.Ran {
		c.gate.Log.Info("a tool ran", "call_id", c.CallID, "tool", c.Tool)
	}
}

func (c *call) row() record.Row {
	session := c.session.Info()
	if c.target != nil {
		session = c.target.Session
	}
	row := record.Row{
		CallID:    c.CallID,
		Session:   session.ID,
		Client:    c.Client,
		Agent:     session.Agent,
		Workspace: session.Workspace,
		Tool:      c.secrets.Mask(c.Tool),
		Input:     c.secrets.MaskJSON(c.Input),
		Approver:  c.outcome.Approver,
	}
	if len(row.Input) == 0 {
		row.Input = json.RawMessage("{}")
	}
	if c.verdict.Decision == "" {
		return row // it was refused before it was judged
	}
	row.SetVerdict(c.maskedVerdict())
	grantID := c.verdict.Decisive().GrantID
	if row.Approver == "" && grantID != "" {
		row.Approver = "remembered approval " + grantID
	}
	return row
}
