// Package gate is the one way from a front end to a tool. Every call takes the
// same steps, which call.go lists, and whatever fails on the way, the call does
// not run.
//
// The gate knows nothing of plugins or databases. It works through the interfaces
// in this file, which package app implements, and opens a file only to look for
// secrets in it.
package gate

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

// Gate holds what the calls of all sessions share. It is safe for concurrent use.
type Gate struct {
	Limiter  *Limiter
	Approver Approver
	Recorder Recorder
	Log      hclog.Logger
}

// Session is the agent that calls, in its workspace.
type Session interface {
	Info() sdk.Session
	// Lookup finds a tool under the configuration that is in force at this moment.
	Lookup(ctx context.Context, tool string) (*Target, error)
	// Secrets returns a masker of all the secrets that are known at this moment.
	Secrets(ctx context.Context) *secret.Masker
	// Later runs f in the background. The session's next call and its end wait for it.
	Later(f func())
}

// Target is a tool, with what the configuration says about one session's use of it.
type Target struct {
	Tool    Tool
	Session sdk.Session
	// NotOffered says why the agent may not call the tool. It is nil if it may.
	NotOffered error
	// RunsCommands says that the tool starts programs.
	RunsCommands bool
	Policy       Policy
	// IgnoreGrants leaves remembered approvals out of the verdict.
	IgnoreGrants bool
	// ApprovalTimeout is how long a request stays in the queue, and ApprovalWait
	// how long a call with [Request.LimitWait] waits for the answer.
	ApprovalTimeout, ApprovalWait time.Duration
	// Observers are started in order before the run, and stopped in reverse.
	Observers []Observer
}

// Tool says what a call would do.
type Tool interface {
	Plan(ctx context.Context, req PlanRequest) (*PlannedCall, error)
}

// PlanRequest asks a tool what a call would do. Planning changes nothing.
type PlanRequest struct {
	CallID      string
	Input       json.RawMessage
	WantPreview bool
	// Format has the room that is left for the tool's own part of the result.
	Format Format
}

// PlannedCall is a call that its tool is ready to run.
type PlannedCall struct {
	Plan sdk.Plan
	Run  func(context.Context, RunOptions) (Reply, error)
	// Close releases what the tool holds for the call, whether or not it ran.
	Close func()
}

// RunOptions are what a tool gets from the gate for a run.
type RunOptions struct {
	// Verdict has the resolved path of every read and write.
	Verdict policy.Verdict
	// Readable says which of some paths the caller may read.
	Readable func(paths []string) []bool
	// Secrets lets a tool mask text before it shortens it.
	Secrets *secret.Masker
	// Output takes raw output, after skipped bytes that the tool left out.
	Output func(stream string, data []byte, skipped int64)
	// Live asks for all output at once, because somebody is watching.
	Live bool
}

// Reply is what a tool answers. The gate makes a [Result] of it.
type Reply struct {
	// JSON is an object, on one line.
	JSON json.RawMessage
	// Text says the same in readable form. It may be empty.
	Text   string
	Images []sdk.Image
}

// Policy decides about the effects of a plan. [*policy.Judge] implements it.
type Policy interface {
	Judge(ctx context.Context, tool string, plan sdk.Plan) policy.Verdict
	Readable(verdict policy.Verdict, paths []string) []bool
}

// Approver asks a person. [*approval.Client] implements it.
type Approver interface {
	// Grants returns the remembered approvals that hold in a session.
	Grants(ctx context.Context, session sdk.Session) ([]policy.Coverage, error)
	Ask(ctx context.Context, request sdk.ApprovalRequest, opts approval.AskOptions) (approval.Outcome, error)
}

// Recorder writes a row for every call.
type Recorder interface {
	// Refuse records a call that will not run.
	Refuse(row record.Row) error
	// Begin records a call that is about to run.
	Begin(row record.Row) (Entry, error)
}

// Entry is the row of a running call. [*record.Entry] implements it.
type Entry interface {
	Output(stream string, data []byte, skipped int64)
	Finish(result json.RawMessage) error
}

// Observer does work of its own before and after a run.
type Observer interface {
	// Start is called when a call has been allowed and recorded, and an error
	// keeps the call from running. Unless stop is nil, it is called however the
	// run ends, with a context that is not canceled, and its fields are added to
	// the result.
	Start(ctx context.Context, call AllowedCall) (stop func(context.Context) []Field, err error)
}

// AllowedCall is a call that is about to run.
type AllowedCall struct {
	CallID  string
	Tool    string
	Session sdk.Session
	Plan    sdk.Plan
	Verdict policy.Verdict
}

// Field is something that the host adds to a tool's result.
type Field struct {
	// Name and Value go into the JSON.
	Name  string
	Value any
	// Text, if any, is a line that says the same in the readable form.
	Text string
}
