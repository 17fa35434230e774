package mcp

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// questionKey names the one question of a round.
const questionKey = "approval"

// question is the form for a request. Accepting it approves, and declining denies.
func question(p sdk.ApprovalRequest) *mcp.ElicitParams {
	fields := map[string]any{}
	if p.Exact != nil {
		fields["scope"] = map[string]any{
			"type": "string", "title": "Allow",
			"enum":        []string{string(sdk.ScopeOnce), string(sdk.ScopeSession), string(sdk.ScopeAlways)},
			"default":     sdk.ScopeOnce,
			"description": fmt.Sprintf("Beyond once, errand remembers this for the agent in this workspace: %s", p.Exact.Description),
		}
	}
	return &mcp.ElicitParams{Mode: "form", Message: prompt.Text(p), RequestedSchema: map[string]any{"type": "object", "properties": fields}}
}

// answer passes on the user's reply, and reports whether it was an answer. If
// the form was dismissed, the request is left to the operator.
func (s *server) answer(ctx context.Context, requestID string, reply *mcp.ElicitResult) bool {
	if reply == nil || reply.Action != "accept" && reply.Action != "decline" || !s.host.Config().Approvals.Elicitation {
		return false
	}
	answer := sdk.Answer{Approve: reply.Action == "accept", Scope: sdk.ScopeOnce, Approver: approval.Operator("mcp")}
	if scope, ok := reply.Content["scope"].(string); ok && answer.Approve {
		answer.Scope = sdk.Scope(scope)
	}
	_, err := s.host.Approvals().Answer(ctx, requestID, answer)
	return err == nil
}

// callEliciting makes a call for a client that takes requests. The form is
// shown while the call waits, so whoever answers first, here or elsewhere, decides.
func (s *server) callEliciting(ctx context.Context, call gate.Request) gate.Result {
	waiting, stopWaiting := context.WithCancel(ctx)
	defer stopWaiting()
	forms, closeForms := context.WithCancel(s.ctx)
	var settled atomic.Bool // by the call's start, or by a form that gave no answer

	attended := call
	attended.Approval.Attended = true
	attended.Approval.Queued = func(p sdk.ApprovalRequest) {
		if call.Approval.Queued != nil {
			call.Approval.Queued(p)
		}
		go func() {
			ctx, cancel := context.WithDeadline(forms, p.Expires)
			defer cancel()
			reply, _ := s.client.Elicit(ctx, question(p)) // a failure is no answer
			if !s.answer(ctx, p.ID, reply) && ctx.Err() == nil && settled.CompareAndSwap(false, true) {
				stopWaiting()
			}
		}()
	}
	attended.Running = func(id string) {
		settled.Store(true)
		closeForms()
		if call.Running != nil {
			call.Running(id)
		}
	}

	result := s.session.Call(waiting, attended)
	if result.Pending != nil {
		// The call can wait no longer, but its form stays open: an answer to it
		// counts when the model calls again.
		time.AfterFunc(time.Until(result.Pending.Expires), closeForms)
	} else {
		closeForms()
	}
	if !result.Ran && waiting.Err() != nil && ctx.Err() == nil {
		return s.session.Call(ctx, call) // as for a client with no forms
	}
	return result
}

// callInRounds makes a call for a client that takes no requests.
func (s *server) callInRounds(ctx context.Context, params *callParams, call gate.Request, answer reply) []byte {
	if requestID, ok := s.tickets.redeem(params.RequestState, call); ok {
		form, _ := params.InputResponses[questionKey].(*mcp.ElicitResult)
		s.answer(ctx, requestID, form)
		return answer.withResult(s.session.Call(ctx, call))
	}
	call.Approval.NoWait = true
	result := s.session.Call(ctx, call)
	if result.Pending == nil {
		return answer.withResult(result)
	}
	return answer.withQuestions(mcp.InputRequestMap{questionKey: question(*result.Pending)}, s.tickets.issue(*result.Pending, call))
}
