package mcp

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// progressInterval is well within the time after which clients give up.
const progressInterval = 2 * time.Second

// callTool serves a tools/call request, and returns the line that answers it.
func (s *server) callTool(ctx context.Context, req *jsonrpc.Request) []byte {
	params, refusal := s.readParams(req)
	if refusal != nil {
		return encodeRefusal(req.ID.Raw(), refusal)
	}
	call := gate.Request{Tool: params.Name, Input: params.Arguments, Abridged: req.Extra == abridged{}, Hurried: true}
	if token := echo(params.Meta.ProgressToken); token != nil {
		defer reportProgress(ctx, s.client, token, &call)()
	}
	answer := reply{id: req.ID}
	if params.inRounds() {
		answer.from = s.identity
	}
	switch {
	case !params.showsForms() || !s.host.Config().Approvals.Elicitation:
		return answer.withResult(s.session.Call(ctx, call))
	case params.inRounds():
		return s.callInRounds(ctx, params, call, answer)
	}
	return answer.withResult(s.callEliciting(ctx, call))
}

// reportProgress tells the client that a call is alive, until stop is called.
// The messages are shown in conversations, so they hold nothing of the call.
func reportProgress(ctx context.Context, client *mcp.ServerSession, token any, call *gate.Request) (stop func()) {
	var phase atomic.Value
	phase.Store("Waiting to start")
	call.Approval.Queued = func(sdk.ApprovalRequest) { phase.Store("Waiting for approval") }
	call.Running = func(string) { phase.Store("Running") }

	var mu sync.Mutex // no progress may follow the result
	var timer *time.Timer
	var seconds float64
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(progressInterval, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer == nil {
			return
		}
		seconds += progressInterval.Seconds()
		// If the client has gone, the call is canceled anyway.
		_ = client.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: seconds, Message: phase.Load().(string)})
		timer.Reset(progressInterval)
	})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}
}
