package mcp

import (
	"context"
	"encoding/json"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// progressInterval is well within the time after which clients give up.
const progressInterval = 2 * time.Second

// progress tells the client that a call is alive. Its messages are shown in
// conversations, so they hold nothing of the call.
type progress struct {
	message atomic.Value // a string

	mu    sync.Mutex  // held while sending, so that no progress follows the result
	timer *time.Timer // nil when nothing more is to be sent
}

// startProgress sends progress until it is stopped, or none if token is nil.
func startProgress(ctx context.Context, client *mcp.ServerSession, token any) *progress {
	p := &progress{}
	if token == nil {
		return p
	}
	p.set("Waiting to start")
	var seconds float64
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(progressInterval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == nil || ctx.Err() != nil {
			return
		}
		seconds += progressInterval.Seconds()
		// If the client has gone, the call is canceled anyway.
		_ = client.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: seconds, Message: p.message.Load().(string)})
		p.timer.Reset(progressInterval)
	})
	return p
}

func (p *progress) set(message string) { p.message.Store(message) }

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
}

// progressToken returns the call's token if it is a string or a number, and else nil.
func progressToken(req *mcp.CallToolRequest, open *openRequest) any {
	switch token := req.Params.GetProgressToken().(type) {
	case string:
		return token
	case float64:
		if math.Abs(token) < maxExactInteger {
			return token
		}
		// The SDK has rounded it, and the client would not know it again.
		var params struct {
			Meta struct{ ProgressToken json.RawMessage } `json:"_meta"`
		}
		_ = json.Unmarshal(open.params, &params) // the SDK has decoded the same text
		return params.Meta.ProgressToken
	}
	return nil
}
