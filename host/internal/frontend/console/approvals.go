package console

import (
	"cmp"
	"net/http"
	"time"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// requestSummary is small, whatever the size of the request.
type requestSummary struct {
	ID           string    `json:"id"`
	Agent        string    `json:"agent"`
	Tool         string    `json:"tool"`
	Summary      string    `json:"summary"`
	Created      time.Time `json:"created"`
	Expires      time.Time `json:"expires"`
	SessionEnded bool      `json:"session_ended"`
	CallerLeft   bool      `json:"caller_left"`
}

func summarize(p sdk.ApprovalRequest) requestSummary {
	summary := p.Preview.Title
	if p.Preview.Format == sdk.FormatCommand {
		summary = p.Preview.Body
	} else if summary == "" {
		summary = string(p.Input)
	}
	return requestSummary{
		ID: p.ID, Agent: p.Agent, Tool: p.Tool, Summary: plaintext.Prefix(cmp.Or(summary, p.Tool), 200),
		Created: p.Created, Expires: p.Expires, SessionEnded: p.SessionEnded, CallerLeft: p.CallerLeft,
	}
}

type requestView struct {
	requestSummary
	Workspace string        `json:"workspace"`
	Preview   sdk.Preview   `json:"preview"`
	Input     []field       `json:"input"`
	Effects   []effectView  `json:"effects"`
	Exact     *sdk.Proposal `json:"exact"`
	Widened   *sdk.Proposal `json:"widened"`
	// Reach is what remembering would permit beyond this call.
	Reach approval.Reach `json:"reach"`
}

func (s *Server) request(r *http.Request) (any, error) {
	p, err := s.host.Approvals().Find(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return requestView{
		requestSummary: summarize(p), Workspace: p.Workspace, Preview: p.Preview, Input: fields(p.Input), Exact: p.Exact, Widened: p.Widened,
		Effects: each(each(p.Effects, policy.JudgmentFromSDK), viewEffect), Reach: approval.ReachOf(p),
	}, nil
}

type answerBody struct {
	Approve bool      `json:"approve"`
	Scope   sdk.Scope `json:"scope"`
	Widen   bool      `json:"widen"`
	Note    string    `json:"note"`
}

// answer returns what was remembered, or null.
func (s *Server) answer(r *http.Request, body answerBody) (any, error) {
	return s.host.Approvals().Answer(r.Context(), r.PathValue("id"), sdk.Answer{
		Approve: body.Approve, Scope: body.Scope, Widen: body.Widen, Note: body.Note, Approver: approval.Operator("console"),
	})
}

func (s *Server) grants(r *http.Request) (any, error) {
	return s.host.Approvals().AllGrants(r.Context())
}

func (s *Server) revoke(r *http.Request) (any, error) {
	return nil, s.host.Approvals().Revoke(r.Context(), r.PathValue("id"))
}
