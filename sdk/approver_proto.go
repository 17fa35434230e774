package sdk

import (
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// proto returns the request as the protocol carries it, which is also a form
// to store it in: unlike JSON, it keeps text that is not UTF-8.
func (r ApprovalRequest) proto() *pluginv1.ApprovalRequest {
	out := &pluginv1.ApprovalRequest{
		Id:           wire.Text(r.ID),
		Fingerprint:  wire.Text(r.Fingerprint),
		CallId:       wire.Text(r.CallID),
		Session:      sessionProto(r.SessionID, r.Agent, r.Workspace),
		SessionEnded: r.SessionEnded,
		CallerLeft:   r.CallerLeft,
		Tool:         wire.Text(r.Tool),
		Input:        r.Input,
		Preview:      r.Preview.proto(),
		Exact:        r.Exact.proto(),
		Widened:      r.Widened.proto(),
		CreatedMs:    r.Created.UnixMilli(),
		ExpiresMs:    r.Expires.UnixMilli(),
	}
	for _, j := range r.Effects {
		judgment := &pluginv1.Judgment{
			Effect: j.Effect.proto(), Resolved: []byte(j.Resolved),
			Decision: wire.Text(j.Decision), Why: wire.Text(j.Why), Reason: wire.Text(j.Reason),
		}
		if j.Rule != nil {
			judgment.Rule = &pluginv1.Rule{Name: wire.Text(j.Rule.Name), File: []byte(j.Rule.File), Line: int32(j.Rule.Line)}
		}
		out.Effects = append(out.Effects, judgment)
	}
	return out
}

// approvalRequestFromProto is the reverse of ApprovalRequest.proto.
func approvalRequestFromProto(r *pluginv1.ApprovalRequest) ApprovalRequest {
	out := ApprovalRequest{
		ID:           r.GetId(),
		Fingerprint:  r.GetFingerprint(),
		CallID:       r.GetCallId(),
		SessionID:    r.GetSession().GetId(),
		Agent:        r.GetSession().GetAgent(),
		Workspace:    string(r.GetSession().GetWorkspace()),
		SessionEnded: r.GetSessionEnded(),
		CallerLeft:   r.GetCallerLeft(),
		Tool:         r.GetTool(),
		Input:        r.GetInput(),
		Preview:      previewFromProto(r.GetPreview()),
		Exact:        proposalFromProto(r.GetExact()),
		Widened:      proposalFromProto(r.GetWidened()),
		Created:      time.UnixMilli(r.GetCreatedMs()),
		Expires:      time.UnixMilli(r.GetExpiresMs()),
	}
	for _, j := range r.GetEffects() {
		judgment := Judgment{
			Effect: effectFromProto(j.GetEffect()), Resolved: string(j.GetResolved()),
			Decision: j.GetDecision(), Why: j.GetWhy(), Reason: j.GetReason(),
		}
		if rule := j.GetRule(); rule != nil {
			judgment.Rule = &Rule{Name: rule.GetName(), File: string(rule.GetFile()), Line: int(rule.GetLine())}
		}
		out.Effects = append(out.Effects, judgment)
	}
	return out
}

func answerFromProto(a *pluginv1.AnswerRequest) Answer {
	return Answer{
		Approve: a.GetApprove(), Scope: scopeFromProto(a.GetScope()), Widen: a.GetWiden(),
		Approver: a.GetApprover(), Note: a.GetNote(),
	}
}

func (g *Grant) proto() *pluginv1.Grant {
	if g == nil {
		return nil
	}
	return &pluginv1.Grant{
		Id:        wire.Text(g.ID),
		Session:   sessionProto(g.SessionID, g.Agent, g.Workspace),
		Scope:     g.Scope.proto(),
		Proposal:  g.Proposal.proto(),
		Widened:   g.Widened,
		Approver:  wire.Text(g.Approver),
		CreatedMs: g.Created.UnixMilli(),
	}
}

func (p *Proposal) proto() *pluginv1.Proposal {
	if p == nil {
		return nil
	}
	return &pluginv1.Proposal{Description: wire.Text(p.Description), Data: p.Data}
}

func proposalFromProto(p *pluginv1.Proposal) *Proposal {
	if p == nil {
		return nil
	}
	return &Proposal{Description: p.GetDescription(), Data: p.GetData()}
}

func (s Scope) proto() pluginv1.Scope {
	switch s {
	case ScopeSession:
		return pluginv1.Scope_SCOPE_SESSION
	case ScopeAlways:
		return pluginv1.Scope_SCOPE_ALWAYS
	}
	return pluginv1.Scope_SCOPE_ONCE
}

func scopeFromProto(s pluginv1.Scope) Scope {
	switch s {
	case pluginv1.Scope_SCOPE_SESSION:
		return ScopeSession
	case pluginv1.Scope_SCOPE_ALWAYS:
		return ScopeAlways
	}
	return ScopeOnce
}

func (o Outcome) proto() *pluginv1.Outcome {
	out := &pluginv1.Outcome{State: pluginv1.OutcomeState_OUTCOME_STATE_DENIED, Approver: wire.Text(o.Approver), Note: wire.Text(o.Note)}
	switch o.State {
	case Approved:
		out.State = pluginv1.OutcomeState_OUTCOME_STATE_APPROVED
	case Expired:
		out.State = pluginv1.OutcomeState_OUTCOME_STATE_EXPIRED
	}
	return out
}

func sessionProto(id, agent, workspace string) *pluginv1.Session {
	return &pluginv1.Session{Id: wire.Text(id), Agent: wire.Text(agent), Workspace: []byte(workspace)}
}

func requestsProto(requests []ApprovalRequest) []*pluginv1.ApprovalRequest {
	out := make([]*pluginv1.ApprovalRequest, len(requests))
	for i, request := range requests {
		out[i] = request.proto()
	}
	return out
}
