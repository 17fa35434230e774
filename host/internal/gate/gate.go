// Package gate is the one way from a front end to a tool. Every call takes the
// same steps, and whatever fails on the way, the call does not run:
//
//	grant > plan > policy > approve > record > run
//
// This file holds that sequence.
package gate

import (
	"encoding/json"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/sdk"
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
	// Abridged says that the input was over [MaxInput], and is only a sample of it.
	Abridged bool
	// Approval says how long the caller can wait, should the policy ask.
	Approval approval.AskOptions
	// Hurried is for a client that gives up on slow calls. It waits for an approver
	// no longer than `approvals.wait_seconds` and, when it is the only call under
	// way, gets its result while that is being added to its row.
	Hurried bool
	// Running, if set, is called when the call has been allowed and recorded.
	Running func(callID string)
	// Output, if set, gets all raw output as it comes, on the stream
	// [record.Stdout] or [record.Stderr]. While it blocks, so does this call alone.
	Output func(stream string, data []byte)
}

// Result is how a call ended. JSON and Text are each complete.
type Result struct {
	CallID string
	// JSON is an object with call_id, and either the tool's fields or error.
	JSON json.RawMessage
	// Text says the same in readable form.
	Text   string
	Images []sdk.Image
	// Err is why the call could not be carried out, or nil.
	Err *sdk.Error
	// Ran says that the call got past the gate, though it may have failed since.
	Ran bool
	// Pending is the request behind an approval_required, if it can be answered.
	Pending *sdk.ApprovalRequest
}
