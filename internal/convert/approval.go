package convert

import (
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// AnswerToProto converts the answer to the request that has the given id.
func AnswerToProto(a sdk.Answer, id string) *pluginv1.AnswerRequest {
	scope := pluginv1.Scope_SCOPE_ONCE
	switch a.Scope {
	case sdk.ScopeSession:
		scope = pluginv1.Scope_SCOPE_SESSION
	case sdk.ScopeAlways:
		scope = pluginv1.Scope_SCOPE_ALWAYS
	}
	return &pluginv1.AnswerRequest{
		Id: wire.Text(id), Approve: a.Approve, Scope: scope, Widen: a.Widen,
		Approver: wire.Text(a.Approver), Note: wire.Text(a.Note),
	}
}

// GrantFromProto converts a remembered approval.
func GrantFromProto(g *pluginv1.Grant) sdk.Grant {
	scope := sdk.ScopeOnce
	switch g.GetScope() {
	case pluginv1.Scope_SCOPE_SESSION:
		scope = sdk.ScopeSession
	case pluginv1.Scope_SCOPE_ALWAYS:
		scope = sdk.ScopeAlways
	}
	return sdk.Grant{
		ID:        g.GetId(),
		Scope:     scope,
		Agent:     g.GetSession().GetAgent(),
		Workspace: string(g.GetSession().GetWorkspace()),
		SessionID: g.GetSession().GetId(),
		Proposal:  sdk.Proposal{Description: g.GetProposal().GetDescription(), Data: g.GetProposal().GetData()},
		Widened:   g.GetWidened(),
		Approver:  g.GetApprover(),
		Created:   time.UnixMilli(g.GetCreatedMs()),
	}
}
