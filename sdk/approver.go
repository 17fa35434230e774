package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// Approver decides the calls that the policy asks about. A plugin that sets
// [Plugin.Approver] can be given the role with `approvals { plugin = "NAME" }`.
// It evaluates no policy, and cannot override a deny rule.
type Approver interface {
	// Decide returns the decision on one call. An error refuses the call.
	//
	// The context ends when the call is canceled, which withdraws the request,
	// or with the cause [ErrWaitOver]. An error that is returned after that
	// cause, like the zero Outcome at any time, leaves the request pending: the
	// caller is told to make the call again, and that has the same fingerprint.
	Decide(ctx context.Context, ask *Ask) (Outcome, error)
}

// ApproverFunc makes a function an [Approver].
type ApproverFunc func(ctx context.Context, ask *Ask) (Outcome, error)

// Decide calls f.
func (f ApproverFunc) Decide(ctx context.Context, ask *Ask) (Outcome, error) { return f(ctx, ask) }

// ErrWaitOver is the [context.Cause] when the caller can wait no longer for
// [Approver.Decide], but has not canceled its call.
var ErrWaitOver = errors.New("the caller can wait no longer")

// Ask is one call that waits for an [Approver].
type Ask struct {
	// Request is what to decide.
	Request ApprovalRequest
	// Config is the configuration in force.
	Config *Config

	// Attended tells a [Queue] that the caller shows the request to a person
	// itself, so that it should wait although nobody is attached.
	Attended bool
	// NoWait tells a [Queue] to leave the request pending at once, unless it
	// has an answer already.
	NoWait bool

	queued func(ApprovalRequest) error
}

// Queued tells the host that the request waits in a [Queue], as List shows it.
// Call it again if the call moves to another request. It must not be called
// after Decide has returned.
func (a *Ask) Queued(request ApprovalRequest) error {
	if a.queued == nil {
		return nil
	}
	return a.queued(request)
}

// ApprovalRequest is a call that needs approval, with all that an approver
// sees. Its text comes from a model: make control characters visible before
// showing it.
type ApprovalRequest struct {
	// ID names the request. A [Queue] chooses it; otherwise it is the CallID.
	ID string `json:"id"`
	// Fingerprint is equal for calls of the same agent, tool, input, workspace
	// and effects. An approval is good for one call with this fingerprint.
	Fingerprint string `json:"fingerprint"`
	// CallID is the call that first asked, as the record names it.
	CallID string `json:"call_id"`

	// SessionID, Agent and Workspace are the [Session] that asks.
	SessionID string `json:"session"`
	Agent     string `json:"agent"`
	Workspace string `json:"workspace"`
	// SessionEnded is set by a [Queue] once [ScopeSession] means [ScopeOnce].
	SessionEnded bool `json:"session_ended,omitempty"`
	// CallerLeft is set by a [Queue] while no call waits. An answer then takes
	// effect only when the same call is made again.
	CallerLeft bool `json:"caller_left,omitempty"`

	// Tool and Input are the call.
	Tool  string          `json:"tool"`
	Input json.RawMessage `json:"input"`
	// Preview is the command or the diff. It is zero when the tool has none.
	Preview Preview `json:"preview,omitzero"`
	// Effects are all that the call would do, those that the policy allows included.
	Effects []Judgment `json:"effects"`

	// Exact is what a scope beyond once would remember, or nil if nothing can be.
	Exact *Proposal `json:"exact,omitempty"`
	// Widened takes its place if the approver widens it. It is nil when not offered.
	Widened *Proposal `json:"widened,omitempty"`

	// Created is when the call first asked.
	Created time.Time `json:"created"`
	// Expires is when the request stops waiting for an answer.
	Expires time.Time `json:"expires"`
}

// Judgment is what the policy said of one effect.
type Judgment struct {
	// Effect is what was judged.
	Effect Effect `json:"effect"`
	// Resolved is where a path leads, with symbolic links resolved.
	Resolved string `json:"resolved,omitempty"`
	// Decision is "allow" or "ask".
	Decision string `json:"decision"`
	// Rule is nil when none matched.
	Rule *Rule `json:"rule,omitempty"`
	// Why is the host's explanation of the decision.
	Why string `json:"why,omitempty"`
	// Reason is the rule's `reason`.
	Reason string `json:"reason,omitempty"`
}

// Rule is a rule of the policy, and where it is written.
type Rule struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Proposal is an approval that could be remembered.
type Proposal struct {
	// Description says what it covers. Show it before saving it.
	Description string `json:"description"`
	// Data is the host's own form of it, to be kept and handed back unchanged.
	Data []byte `json:"-"`
}

// Outcome is the decision on a call. The zero Outcome leaves it pending.
type Outcome struct {
	// State is the decision.
	State OutcomeState
	// RequestID names the request that was decided. It is needed only from a
	// [Queue] that had the answer already, and so never called [Ask.Queued].
	RequestID string
	// Approver is who decided, for the record.
	Approver string
	// Note reaches the model with a denial.
	Note string
}

// OutcomeState is how a request stands.
type OutcomeState int

// The states of a request. A call runs only when it is Approved.
const (
	Pending OutcomeState = iota
	Approved
	Denied
	// Expired means that nobody answered in time.
	Expired
)

// String returns "pending", "approved", "denied" or "expired".
func (s OutcomeState) String() string {
	switch s {
	case Pending:
		return "pending"
	case Approved:
		return "approved"
	case Expired:
		return "expired"
	}
	return "denied"
}
