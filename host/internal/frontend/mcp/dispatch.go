package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// dispatch hands each message to whoever serves it, until the input ends.
func (s *server) dispatch() error {
	for {
		message, err := s.link.read()
		if errors.Is(err, io.EOF) {
			// A script that pipes its requests in still gets an answer to each.
			s.session.Close()
			s.link.awaitAllAnswers(s.ctx)
		}
		if err != nil {
			return err
		}
		switch req, ok := message.(*jsonrpc.Request); {
		case ok && req.Method == "tools/call" && req.IsCall():
			s.startCall(req)
		case ok && req.Method == "notifications/cancelled": //nolint:misspell // MCP's spelling
			s.running.cancel(req.Params)
			s.leaveToSDK(message)
		case ok && req.Method == "initialize":
			s.leaveToSDK(message)
			s.link.awaitAnswer(s.ctx, req.ID) // a call that follows at once depends on it
		default:
			s.leaveToSDK(message)
		}
	}
}

func (s *server) startCall(req *jsonrpc.Request) {
	ctx, done := s.running.add(s.ctx, req.ID)
	s.crew.Go(func() {
		line := s.callTool(ctx, req)
		done()
		_ = s.link.answer(req.ID, line) // a failure ends the session
	})
}

func (s *server) leaveToSDK(message jsonrpc.Message) {
	select {
	case s.inbox <- message:
	case <-s.ctx.Done():
	}
}

// runningCalls are the calls that the client can cancel.
type runningCalls struct {
	mu   sync.Mutex
	byID map[jsonrpc.ID]context.CancelFunc
}

func (r *runningCalls) add(ctx context.Context, id jsonrpc.ID) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byID == nil {
		r.byID = map[jsonrpc.ID]context.CancelFunc{}
	}
	r.byID[id] = cancel
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.byID, id)
	}
}

// cancel cancels the call that a notification names, if that is under way.
func (r *runningCalls) cancel(params json.RawMessage) {
	var notice struct {
		RequestID json.RawMessage `json:"requestId"`
	}
	_ = json.Unmarshal(params, &notice) // a faulty one names no call
	id, ok := parseID(notice.RequestID)
	r.mu.Lock()
	defer r.mu.Unlock()
	if cancel := r.byID[id]; ok && cancel != nil {
		cancel()
	}
}

// sdkTransport is the client as the SDK sees it.
type sdkTransport struct{ *server }

func (t sdkTransport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (sdkTransport) SessionID() string                                 { return "" }
func (sdkTransport) Close() error                                      { return nil }

func (t sdkTransport) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-t.inbox:
		return message, nil
	case <-t.ctx.Done():
		return nil, io.EOF
	}
}

func (t sdkTransport) Write(_ context.Context, message jsonrpc.Message) error {
	return t.link.write(message)
}
