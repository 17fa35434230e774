package grpc

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/policy"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func (s *server) ListTools(ctx context.Context, req *errandv1.ListToolsRequest) (*errandv1.ListToolsResponse, error) {
	session, release, err := s.sessionFor(ctx, req)
	if err != nil {
		return nil, statusOf(err)
	}
	defer release()
	response := &errandv1.ListToolsResponse{}
	for _, t := range session.Tools(ctx) {
		response.Tools = append(response.Tools, &errandv1.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, Capability: t.Capability, Plugin: t.Plugin,
			InputSchema: text(string(t.InputSchema)), OutputSchema: text(string(t.OutputSchema)),
			ReadOnly: t.ReadOnly, Idempotent: t.Idempotent, OpenWorld: t.OpenWorld,
		})
	}
	return response, nil
}

func (s *server) Check(ctx context.Context, req *errandv1.CheckRequest) (*errandv1.CheckResponse, error) {
	session, release, err := s.sessionFor(ctx, req)
	if err != nil {
		return nil, statusOf(err)
	}
	defer release()
	var verdict policy.Verdict
	if err = session.Offered(ctx, req.GetTool()); err == nil {
		verdict, err = session.Check(ctx, req.GetTool(), json.RawMessage(req.GetInput()))
	}
	if err != nil {
		refusal := errorProto(sdk.AsError(err))
		return &errandv1.CheckResponse{Decision: errandv1.Decision_DECISION_DENY, Message: refusal.GetMessage(), Error: refusal}, nil
	}
	response := &errandv1.CheckResponse{Decision: decisionProto(verdict.Decision), Message: text(verdict.Message())}
	for _, j := range verdict.Effects {
		judgment := judgmentProto(j.SDK())
		judgment.GrantId = j.GrantID
		response.Effects = append(response.Effects, judgment)
	}
	return response, nil
}

func decisionProto(d policy.Decision) errandv1.Decision {
	switch d {
	case policy.Allow:
		return errandv1.Decision_DECISION_ALLOW
	case policy.Ask:
		return errandv1.Decision_DECISION_ASK
	}
	return errandv1.Decision_DECISION_DENY
}

func judgmentProto(j sdk.Judgment) *errandv1.Judgment {
	out := &errandv1.Judgment{
		Effect: &errandv1.Effect{
			Kind: string(j.Effect.Kind), Summary: text(j.Effect.String()),
			Path: text(j.Effect.Path), Resolved: text(j.Resolved), Tree: j.Effect.Tree, Host: text(j.Effect.Host),
		},
		Decision: decisionProto(policy.Decision(j.Decision)), Why: text(j.Why), Reason: text(j.Reason),
	}
	for _, word := range j.Effect.Words {
		out.Effect.Words = append(out.Effect.Words, text(word.Text))
	}
	if j.Rule != nil {
		out.Rule = &errandv1.Rule{Name: text(j.Rule.Name), File: text(j.Rule.File), Line: int32(j.Rule.Line)}
	}
	return out
}
