package grpc

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func (s *server) ListApprovals(ctx context.Context, _ *errandv1.ListApprovalsRequest) (*errandv1.ListApprovalsResponse, error) {
	queue, err := s.Host.Approvals().List(ctx)
	return &errandv1.ListApprovalsResponse{Requests: queueProto(queue)}, statusOf(err)
}

func (s *server) WatchApprovals(_ *errandv1.WatchApprovalsRequest, stream errandv1.Host_WatchApprovalsServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	defer context.AfterFunc(s.serving, cancel)()
	err := s.Host.Approvals().Watch(ctx, func(queue []sdk.ApprovalRequest) error {
		return stream.Send(&errandv1.WatchApprovalsResponse{Requests: queueProto(queue)})
	})
	if s.serving.Err() != nil {
		err = errShuttingDown
	}
	return statusOf(err)
}

func (s *server) Answer(ctx context.Context, req *errandv1.AnswerRequest) (*errandv1.AnswerResponse, error) {
	grant, err := s.Host.Approvals().Answer(ctx, req.GetRequestId(), sdk.Answer{
		Approve: req.GetApprove(), Scope: scopeOf(req.GetScope()), Widen: req.GetWiden(), Note: req.GetNote(),
		Approver: cmp.Or(req.GetApprover(), approval.Operator("gRPC")),
	})
	if grant == nil {
		return &errandv1.AnswerResponse{}, statusOf(err)
	}
	return &errandv1.AnswerResponse{Grant: grantProto(*grant)}, nil
}

func (s *server) ListGrants(ctx context.Context, _ *errandv1.ListGrantsRequest) (*errandv1.ListGrantsResponse, error) {
	grants, err := s.Host.Approvals().AllGrants(ctx)
	response := &errandv1.ListGrantsResponse{}
	for _, grant := range grants {
		response.Grants = append(response.Grants, grantProto(grant))
	}
	return response, statusOf(err)
}

func (s *server) RevokeGrant(ctx context.Context, req *errandv1.RevokeGrantRequest) (*errandv1.RevokeGrantResponse, error) {
	return &errandv1.RevokeGrantResponse{}, statusOf(s.Host.Approvals().Revoke(ctx, req.GetGrantId()))
}

func scopeOf(scope errandv1.Scope) sdk.Scope {
	switch scope {
	case errandv1.Scope_SCOPE_UNSPECIFIED, errandv1.Scope_SCOPE_ONCE:
		return sdk.ScopeOnce
	case errandv1.Scope_SCOPE_SESSION:
		return sdk.ScopeSession
	case errandv1.Scope_SCOPE_ALWAYS:
		return sdk.ScopeAlways
	}
	return sdk.Scope(scope.String()) // to be refused
}

func queueProto(queue []sdk.ApprovalRequest) []*errandv1.ApprovalRequest {
	out := make([]*errandv1.ApprovalRequest, len(queue))
	for i, p := range queue {
		out[i] = requestProto(p)
	}
	return out
}

func requestProto(p sdk.ApprovalRequest) *errandv1.ApprovalRequest {
	out := &errandv1.ApprovalRequest{
		Id: p.ID, CallId: p.CallID, Tool: p.Tool, Input: wire.Text(string(p.Input)),
		Session: sessionProto(sdk.Session{ID: p.SessionID, Agent: p.Agent, Workspace: p.Workspace}), SessionEnded: p.SessionEnded,
		Created: timestamppb.New(p.Created), Expires: timestamppb.New(p.Expires), CallerLeft: p.CallerLeft,
	}
	if p.Preview != (sdk.Preview{}) {
		out.Preview = &errandv1.Preview{Title: wire.Text(p.Preview.Title), Body: wire.Text(p.Preview.Body), Format: string(p.Preview.Format)}
	}
	for _, j := range p.Effects {
		out.Effects = append(out.Effects, judgmentProto(j))
	}
	if p.Exact != nil {
		out.Remembers = p.Exact.Description
	}
	if p.Widened != nil {
		out.RemembersWidened = p.Widened.Description
	}
	return out
}

func grantProto(g sdk.Grant) *errandv1.Grant {
	out := &errandv1.Grant{
		Id: g.ID, Session: sessionProto(sdk.Session{ID: g.SessionID, Agent: g.Agent, Workspace: g.Workspace}),
		Scope: errandv1.Scope_SCOPE_SESSION, Description: g.Description, Widened: g.Widened, Approver: g.Approver, Created: timestamppb.New(g.Created),
	}
	if g.Scope == sdk.ScopeAlways {
		out.Scope = errandv1.Scope_SCOPE_ALWAYS
	}
	return out
}
