package sdk

import (
	"context"
	"time"
)

// Queue is an [Approver] whose requests people answer through errand's own
// front ends, such as `errand approvals`. Every host starts its own process of
// the plugin, so a queue must be kept where those processes share it.
//
// Its Decide calls [Ask.Queued], waits only while someone is attached, and
// reports [Expired] itself. Lists are newest first. Errors from [Errorf] keep
// their code: [CodeNotFound] for an unknown id, and [CodeConflict] for a
// request that is already answered.
type Queue interface {
	Approver

	// List returns the requests that wait for an answer.
	List(ctx context.Context) ([]ApprovalRequest, error)
	// Answer approves or denies a request, and returns what it remembered, if
	// anything. The first answer stands.
	Answer(ctx context.Context, id string, answer Answer) (*Grant, error)
	// Watch attaches a person until ctx ends. It calls send with the whole
	// queue at once, and again whenever that changes. Being attached is a
	// lease: a value arrives on renewed every second, and a few seconds without
	// one mean that nobody is there.
	Watch(ctx context.Context, renewed <-chan struct{}, send func([]ApprovalRequest) error) error
	// Grants returns the remembered approvals that hold in a session, or all of
	// them for nil. The host matches them against calls.
	Grants(ctx context.Context, session *Session) ([]Grant, error)
	// Revoke forgets a remembered approval.
	Revoke(ctx context.Context, id string) error
}

// Answer is a person's answer to a request. The zero Answer denies.
type Answer struct {
	// Approve lets the call run.
	Approve bool
	// Scope is how long an approval lasts. Empty means once.
	Scope Scope
	// Widen remembers [ApprovalRequest.Widened] in place of the exact proposal.
	Widen bool
	// Approver is who answers, for the record.
	Approver string
	// Note reaches the model with a denial.
	Note string
}

// Scope is how long an approval lasts.
type Scope string

// The scopes of an approval.
const (
	// ScopeOnce is good for one call.
	ScopeOnce Scope = "once"
	// ScopeSession lasts until [Plugin.EndSession], or the death of the session's host.
	ScopeSession Scope = "session"
	// ScopeAlways lasts until it is revoked.
	ScopeAlways Scope = "always"
)

// Grant is a remembered approval.
type Grant struct {
	// ID is what [Queue.Revoke] takes.
	ID string `json:"id"`
	// Scope is [ScopeSession] or [ScopeAlways].
	Scope Scope `json:"scope"`
	// Agent and Workspace are what it is bound to, and so is SessionID for [ScopeSession].
	Agent     string `json:"agent"`
	Workspace string `json:"workspace"`
	SessionID string `json:"session,omitempty"`
	// Proposal is what was remembered.
	Proposal
	// Widened says that it was the widened proposal.
	Widened bool `json:"widened"`
	// Approver is who gave it.
	Approver string `json:"approver"`
	// Created is when.
	Created time.Time `json:"created"`
}
