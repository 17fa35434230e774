package client

import (
	"context"
	"iter"
	"path/filepath"
	"strings"

	"google.golang.org/grpc"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// SessionOptions choose the agent and the workspace. Both may be empty.
type SessionOptions struct {
	// Agent defaults to the server's --agent, else `default`, else the only one.
	Agent string
	// Workspace defaults to the server's --workspace, else the agent's working
	// directory. A relative one starts at this process's current folder.
	Workspace string
}

// Session is one agent in one workspace.
type Session struct {
	// ID names the session, and Workspace is absolute.
	ID, Agent, Workspace string

	client *Client
}

// Open starts a session, which lasts until it or the client is closed.
func (c *Client) Open(ctx context.Context, opts SessionOptions) (_ *Session, err error) {
	if dir := opts.Workspace; dir != "" && dir != "~" && !strings.HasPrefix(dir, "~/") {
		opts.Workspace, err = filepath.Abs(dir)
		if err != nil {
			return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the workspace %s: %v", dir, err)
		}
	}
	response, err := c.host.OpenSession(ctx, &errandv1.OpenSessionRequest{Options: &errandv1.SessionOptions{Agent: opts.Agent, Workspace: opts.Workspace}})
	if err != nil {
		return nil, failure(ctx, err)
	}
	return c.session(response.GetSession()), nil
}

// Session finds a session that is open: a helper's that a model made with
// `create_agent`, or one that another client opened.
func (c *Client) Session(ctx context.Context, id string) (*Session, error) {
	response, err := c.host.GetSession(ctx, &errandv1.GetSessionRequest{SessionId: id})
	if err != nil {
		return nil, failure(ctx, err)
	}
	return c.session(response.GetSession()), nil
}

func (c *Client) session(s *errandv1.Session) *Session {
	return &Session{ID: s.GetId(), Agent: s.GetAgent(), Workspace: s.GetWorkspace(), client: c}
}

// Close stops all that runs in the session and in its helpers', and waits for that.
func (s *Session) Close(ctx context.Context) error {
	_, err := s.client.host.CloseSession(ctx, &errandv1.CloseSessionRequest{SessionId: s.ID})
	return failure(ctx, err)
}

// Tools returns the tools that the agent may call.
func (s *Session) Tools(ctx context.Context) ([]*errandv1.Tool, error) {
	response, err := s.client.host.ListTools(ctx, &errandv1.ListToolsRequest{Session: &errandv1.ListToolsRequest_SessionId{SessionId: s.ID}})
	return response.GetTools(), failure(ctx, err)
}

// Check tells how [Session.Call] would be decided. It runs and records nothing.
func (s *Session) Check(ctx context.Context, tool string, input any) (*errandv1.CheckResponse, error) {
	encoded, err := encode(input)
	if err != nil {
		return nil, err
	}
	response, err := s.client.host.Check(ctx, &errandv1.CheckRequest{Session: &errandv1.CheckRequest_SessionId{SessionId: s.ID}, Tool: tool, Input: encoded})
	return response, failure(ctx, err)
}

// Events yields what may be shown in a conversation: that a tool ran, when, and
// how it ended. The first event is Watching, and all that happens after it is
// reported. The last comes when the session has closed, or is an error.
func (s *Session) Events(ctx context.Context) iter.Seq2[*errandv1.WatchSessionResponse, error] {
	return watch(ctx, func(ctx context.Context) (grpc.ServerStreamingClient[errandv1.WatchSessionResponse], error) {
		return s.client.host.WatchSession(ctx, &errandv1.WatchSessionRequest{Session: &errandv1.WatchSessionRequest_SessionId{SessionId: s.ID}})
	})
}

// CreateAgent makes a helper with some of this agent's capabilities, under the
// same rules, and returns its session. It needs `resource_management`. A refusal
// is returned as the error.
func (s *Session) CreateAgent(ctx context.Context, name string, capabilities ...string) (*Session, error) {
	var made struct {
		SessionID string `json:"session_id"`
	}
	if err := s.Do(ctx, "create_agent", Input{"name": name, "capabilities": append([]string{}, capabilities...)}, &made); err != nil {
		return nil, err
	}
	return s.client.Session(ctx, made.SessionID)
}
