package prompt

import (
	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// Remembering introduces a proposal: it says for whom, where and how long the
// scope would remember it.
func Remembering(p sdk.ApprovalRequest, scope sdk.Scope) string {
	until := "until it is revoked"
	if scope == sdk.ScopeSession {
		until = "until its session ends"
	}
	text := "Remember for " + plaintext.Line(p.Agent) + " in " + plaintext.Line(p.Workspace) + ", " + until
	reach := approval.ReachOf(p)
	if reach.AnyContent {
		text += ", whatever later calls write to these files"
	}
	if reach.AnyTraffic {
		text += ", whatever later calls send to these hosts"
	}
	return text + ":"
}

// Proposals shows what could be remembered, in a line for each form, or nothing.
func Proposals(p sdk.ApprovalRequest) (text string) {
	if p.Exact != nil {
		text = "  exact:   " + plaintext.Line(p.Exact.Description) + "\n"
	}
	if p.Widened != nil {
		text += "  widened: " + plaintext.Line(p.Widened.Description) + "\n"
	}
	return text
}

// ToRemember returns the proposal that an approval would save, or nil if it
// would save none.
func ToRemember(p sdk.ApprovalRequest, answer sdk.Answer) *sdk.Proposal {
	switch {
	case answer.Scope != sdk.ScopeAlways && (answer.Scope != sdk.ScopeSession || p.SessionEnded):
		return nil
	case answer.Widen:
		return p.Widened
	}
	return p.Exact
}

// Receipt tells a person what their answer did. grant is from [approval.Client.Answer].
func Receipt(id string, answer sdk.Answer, grant *sdk.Grant) string {
	id = plaintext.Line(id)
	switch {
	case !answer.Approve:
		return "Denied " + id + "."
	case grant != nil:
		return "Approved " + id + ", and remembered. To undo that: errand approvals revoke " + plaintext.Line(grant.ID)
	case answer.Scope == sdk.ScopeSession:
		return "Approved " + id + " for one call, since its session is over."
	}
	return "Approved " + id + " for one call."
}
