package mcpserver

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/gate"
)

// progressInterval is well within the time after which clients give up.
const progressInterval = 2 * time.Second

func (s *server) callTool(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := gate.Request{
		Tool: ctx.Value(calledTool{}).(string), Input: req.Params.Arguments, Abridged: req.Extra == abridged, Hurried: true,
	}
	if token := req.Params.GetProgressToken(); token != nil {
		defer reportProgress(ctx, req.Session, token, &call)()
	}
	switch {
	case !showsForms(req) || !s.host.Config().Approvals.Elicitation:
		return s.bodies.standIn(s.session.Call(ctx, call)), nil
	case req.ProtocolVersion() >= firstRoundTripVersion:
		return s.callInRounds(ctx, req.Params, call), nil
	}
	return s.bodies.standIn(s.callEliciting(ctx, req.Session, call)), nil
}

// reportProgress tells the client that a call is alive, until stop is called.
// The messages are shown in conversations, so they hold nothing of the call.
func reportProgress(ctx context.Context, client *mcp.ServerSession, token any, call *gate.Request) (stop func()) {
	var phase atomic.Value
	phase.Store("Waiting to start")
	call.Approval.Queued = func(approval.Pending) { phase.Store("Waiting for approval") }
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
