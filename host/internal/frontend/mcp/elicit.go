package mcp

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// formKey names the one form of an input_required result.
const formKey = "approval"

// denyChoice lets a person deny a call in a client whose "decline" is no answer.
const denyChoice sdk.Scope = "deny"

func showsForms(req *mcp.CallToolRequest) bool {
	capabilities := req.ClientCapabilities()
	if capabilities == nil || capabilities.Elicitation == nil {
		return false
	}
	modes := capabilities.Elicitation
	return modes.Form != nil || modes.URL == nil // a client that names no mode shows forms
}

// approvalForm is the form for a request. Some clients accept a form by
// themselves if there is nothing to fill in, so it always has a required field,
// and that has no default.
func approvalForm(request sdk.ApprovalRequest, client string) *mcp.ElicitParams {
	scopes := []sdk.Scope{sdk.ScopeOnce}
	description := "This call can be allowed only once."
	if request.Exact != nil {
		scopes = append(scopes, sdk.ScopeSession, sdk.ScopeAlways)
		description = "Beyond once, errand remembers this for the agent in this workspace: " + request.Exact.Description
	}
	if declinesByItself(client) {
		scopes = append(scopes, denyChoice)
	}
	scope := map[string]any{"type": "string", "title": "Allow", "enum": scopes, "description": description}
	return &mcp.ElicitParams{
		Mode:            "form",
		Message:         prompt.Text(request),
		RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{"scope": scope}, "required": []string{"scope"}},
	}
}

// answerIn returns the answer that a form holds. One that was dismissed, or
// accepted without a scope, holds none.
func answerIn(form *mcp.ElicitResult, client string) (answer sdk.Answer, ok bool) {
	if form == nil {
		return sdk.Answer{}, false
	}
	if form.Action == "decline" {
		return sdk.Answer{Scope: sdk.ScopeOnce}, !declinesByItself(client)
	}
	name, _ := form.Content["scope"].(string)
	scope := sdk.Scope(name)
	if form.Action == "accept" && scope == denyChoice {
		return sdk.Answer{Scope: sdk.ScopeOnce}, true
	}
	known := scope == sdk.ScopeOnce || scope == sdk.ScopeSession || scope == sdk.ScopeAlways
	if form.Action != "accept" || !known {
		return sdk.Answer{}, false
	}
	return sdk.Answer{Approve: true, Scope: scope}, true
}

// submitForm answers a request with what the form holds, and reports whether
// it did. If not, the request is left to the operator.
func (s *server) submitForm(ctx context.Context, requestID, client string, form *mcp.ElicitResult) bool {
	answer, ok := answerIn(form, client)
	if !ok || !s.host.Config().Approvals.Elicitation {
		return false
	}
	answer.Approver = approval.Operator("mcp")
	_, err := s.host.Approvals().Answer(ctx, requestID, answer)
	return err == nil
}

// callShowingForm makes a call for a client that takes requests. The form is
// shown while the call waits, so whoever answers first, here or elsewhere, decides.
func (s *server) callShowingForm(ctx context.Context, client *mcp.ServerSession, session *app.Session, call gate.Request) gate.Result {
	forms, closeForms := context.WithCancel(s.ctx)
	// Once a form has given no answer, the call goes on as for a client with no forms.
	attending, leaveToOperator := context.WithCancel(context.Background())
	defer leaveToOperator()

	attended := call
	attended.Approval.Attended = true
	attended.Approval.AttendedUntil = attending.Done()
	attended.Approval.Queued = func(request sdk.ApprovalRequest) {
		call.Approval.Queued(request)
		if attending.Err() != nil {
			return
		}
		go func() {
			ctx, cancel := context.WithDeadline(forms, request.Expires)
			defer cancel()
			form, _ := client.Elicit(ctx, approvalForm(request, call.Client)) // a failure is no answer
			answered := s.submitForm(ctx, request.ID, call.Client, form)
			if !answered && ctx.Err() == nil {
				leaveToOperator()
			}
		}()
	}
	attended.Running = func(id string) {
		closeForms()
		call.Running(id)
	}

	result := session.Call(ctx, attended)
	if result.Pending != nil {
		// The call can wait no longer, but its form stays open: an answer to it
		// counts when the model calls again.
		time.AfterFunc(time.Until(result.Pending.Expires), closeForms)
	} else {
		closeForms()
	}
	return result
}

// callReturningForm makes a call for a client that takes no requests. A call
// that needs approval returns the form, and comes again with it filled in.
func (s *server) callReturningForm(ctx context.Context, params *mcp.CallToolParamsRaw, session *app.Session, call gate.Request) (result gate.Result, form *mcp.CallToolResult) {
	if requestID, ok := s.tokens.redeem(params.RequestState, call); ok {
		filled, _ := params.InputResponses[formKey].(*mcp.ElicitResult)
		s.submitForm(ctx, requestID, call.Client, filled)
		return session.Call(ctx, call), nil
	}
	call.Approval.NoWait = true
	result = session.Call(ctx, call)
	if result.Pending == nil {
		return result, nil
	}
	return result, &mcp.CallToolResult{
		InputRequests: mcp.InputRequestMap{formKey: approvalForm(*result.Pending, call.Client)},
		RequestState:  s.tokens.issue(*result.Pending, call),
	}
}
