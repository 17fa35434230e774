package grpc

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/wire"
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
			InputSchema: wire.Text(string(t.InputSchema)), OutputSchema: wire.Text(string(t.OutputSchema)),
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
	check, err := operate.Check(ctx, session, req.GetTool(), json.RawMessage(req.GetInput()))
	response := &errandv1.CheckResponse{Decision: errandv1.Decision_DECISION_DENY}
	if refusal := cmp.Or(check.NotOffered, err); refusal != nil {
		response.Error = errorProto(sdk.AsError(refusal))
		response.Message = response.GetError().GetMessage()
	} else {
		response.Decision, response.Message = decisionProto(check.Verdict.Decision), wire.Text(check.Verdict.Message())
	}
	for _, j := range check.Verdict.Effects {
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
			Kind: string(j.Effect.Kind), Summary: wire.Text(j.Effect.String()),
			Path: wire.Text(j.Effect.Path), Resolved: wire.Text(j.Resolved), Tree: j.Effect.Tree, Host: wire.Text(j.Effect.Host),
		},
		Decision: decisionProto(policy.Decision(j.Decision)), Why: wire.Text(j.Why), Reason: wire.Text(j.Reason),
	}
	for _, word := range j.Effect.Words {
		out.Effect.Words = append(out.Effect.Words, wire.Text(word.Text))
	}
	if j.Rule != nil {
		out.Rule = &errandv1.Rule{Name: wire.Text(j.Rule.Name), File: wire.Text(j.Rule.File), Line: int32(j.Rule.Line)}
	}
	return out
}
