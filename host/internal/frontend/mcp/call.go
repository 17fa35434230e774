package mcp

import (
	"context"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// firstStatelessRevision is the revision of MCP from which there is no
// initialize and a server sends no requests. Each call says what its client can
// do. A form, which is MCP's elicitation, is then returned as a result, and the
// client calls again with the user's answer.
const firstStatelessRevision = "2026-07-28"

// incomingCall passes from routeCall to callTool in the context, since the SDK
// stands between them.
type incomingCall struct {
	call    gate.Request
	session *app.Session
	request *openRequest
}

type incomingCallKey struct{}

// routeCall prepares a call of any tool, waits until the client has read enough
// earlier answers, and sends the call on through the SDK to [server.callTool].
func (s *server) routeCall(ctx context.Context, req *mcp.CallToolRequest, next mcp.MethodHandler) (mcp.Result, error) {
	open := s.transport.claimCall()
	// The SDK takes server/discover for an initialize, and would let this call through.
	if !s.initialized.Load() && !isStateless(req) {
		return nil, &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidParams,
			Message: fmt.Sprintf("send initialize first, or give %q in _meta as %s or later", mcp.MetaKeyProtocolVersion, firstStatelessRevision),
		}
	}

	call := gate.Request{Tool: req.Params.Name, Input: req.Params.Arguments, TooLarge: open.truncated, LimitWait: true, AnswerFirst: true, Format: s.options.Format}
	if client := req.ClientInfo(); client != nil {
		call.Client = client.Name
	}

	session, err := s.sessionOf(req)
	if err != nil {
		return nil, err
	}

	progress := startProgress(ctx, req.Session, progressToken(req, open))
	defer progress.stop()
	releaseSlot := s.slots.acquire(ctx)
	open.afterAnswer = releaseSlot
	call.Approval.Queued = func(sdk.ApprovalRequest) {
		progress.set("Waiting for approval")
		releaseSlot() // other calls must not wait for a person
	}
	call.Running = func(string) { progress.set("Running") }

	req.Params.Name = catchAll.Name // the one tool that the SDK knows
	return next(context.WithValue(ctx, incomingCallKey{}, incomingCall{call: call, session: session, request: open}), "tools/call", req)
}

// callTool makes a call in the session. A refusal is a result with isError.
func (s *server) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	incoming := ctx.Value(incomingCallKey{}).(incomingCall)
	call := incoming.call
	var noWorkspace error
	if incoming.session.NeedsRoot() {
		var question *mcp.CallToolResult
		question, noWorkspace = chooseWorkspace(ctx, req, incoming.session)
		if question != nil {
			return question, nil
		}
	}

	var result gate.Result
	switch {
	case noWorkspace != nil:
		result = incoming.session.Refuse(ctx, call, noWorkspace)
	case !showsForms(req) || !s.host.Config().Approvals.Elicitation:
		result = incoming.session.Call(ctx, call)
	case isStateless(req):
		var form *mcp.CallToolResult
		result, form = s.callReturningForm(ctx, req.Params, incoming.session, call)
		if form != nil {
			return form, nil
		}
	default:
		result = s.callShowingForm(ctx, req.Session, incoming.session, call)
	}
	if s.options.Format.TextOnly || len(result.Images) > 0 && dropsImagesBesideJSON(call.Client) {
		result.JSON = nil
	}
	incoming.request.result = &result // the transport adds its content; see fillResult
	return &mcp.CallToolResult{IsError: result.Err != nil}, nil
}

func isStateless(req *mcp.CallToolRequest) bool {
	revision, _ := req.Params.Meta[mcp.MetaKeyProtocolVersion].(string)
	return revision >= firstStatelessRevision
}
