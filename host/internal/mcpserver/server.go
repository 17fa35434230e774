// Package mcpserver offers one session's tools over MCP on a pair of streams.
package mcpserver

import (
	"context"
	"io"
	"reflect"
	"runtime"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/buildinfo"
)

const instructions = "errand runs commands, edits files and searches on the user's machine, under the operator's policy. " +
	"Relative paths start at the workspace. A refusal says which part of the call was refused and what to do next; " +
	"do not look for another way to the same effect."

// route is the only tool that the SDK knows of. Which tools there are is the
// gate's to say, call by call, so listings are replaced and every call is sent
// here. Adding it again makes the SDK announce a changed list.
var route = &mcp.Tool{Name: "gate", InputSchema: &jsonschema.Schema{Type: "object"}}

// calledTool is the context key of the name that a routed call came with.
type calledTool struct{}

type server struct {
	ctx     context.Context
	host    *gate.Host
	session *gate.Session
	sdk     *mcp.Server
	tickets tickets
	bodies  bodies

	mu     sync.Mutex
	listed []gate.Tool // what the client was last told, or nil
}

// Serve serves a client until it closes in, or ctx ends.
func Serve(ctx context.Context, host *gate.Host, session *gate.Session, in io.Reader, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s := &server{ctx: ctx, host: host, session: session}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: "errand", Version: buildinfo.Version()}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.sdk.AddTool(route, s.callTool)
	s.sdk.AddReceivingMiddleware(s.reroute)

	connection, err := s.sdk.Connect(ctx, newTransport(in, out, &s.bodies, session.Close), nil)
	if err != nil {
		return err
	}
	go s.announceChanges(s.host.Changes(ctx), s.host.Config())
	// A read of stdin cannot be interrupted, so the end of ctx does not wait for it.
	ended := make(chan error, 1)
	go func() { ended <- connection.Wait() }()
	select {
	case err := <-ended:
		return unlessHangUp(err)
	case <-ctx.Done():
		return nil
	}
}

func (s *server) reroute(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok {
			growStack()
			ctx = context.WithValue(ctx, calledTool{}, call.Params.Name)
			call.Params.Name = route.Name
		}
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = s.listTools(ctx)
		}
		return result, err
	}
}

// growStack makes room for a call while the stack is shallow and cheap to move.
// The SDK gives each request a new goroutine, whose stack would else be copied
// several times from deep within gRPC and SQLite.
//
//go:noinline
func growStack() {
	var room [24 << 10]byte
	runtime.KeepAlive(&room)
}

func (s *server) listTools(ctx context.Context) []*mcp.Tool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listed = s.session.Tools(ctx)
	tools := make([]*mcp.Tool, len(s.listed))
	for i, t := range s.listed {
		tools[i] = &mcp.Tool{
			Name: t.Name, Title: t.Title, Description: t.Description, InputSchema: t.InputSchema, OutputSchema: t.OutputSchema,
			Annotations: &mcp.ToolAnnotations{
				Title: t.Title, ReadOnlyHint: t.ReadOnly, DestructiveHint: new(!t.ReadOnly), IdempotentHint: t.Idempotent, OpenWorldHint: new(t.OpenWorld),
			},
		}
	}
	return tools
}

// announceChanges tells the client when its tools are no longer what it knows.
// One that has not listed them is told of any change to the configuration.
func (s *server) announceChanges(changes <-chan struct{}, first *config.Config) {
	var known []gate.Tool
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-changes:
		}
		s.mu.Lock()
		if s.listed != nil {
			known, s.listed = s.listed, nil
		}
		s.mu.Unlock()
		if known == nil && s.host.Config() == first {
			continue
		}
		if tools := s.session.Tools(s.ctx); !reflect.DeepEqual(tools, known) {
			known = tools
			s.sdk.AddTool(route, s.callTool)
		}
	}
}
