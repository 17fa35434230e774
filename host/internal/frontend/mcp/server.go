// Package mcp offers one session's tools over MCP on a pair of streams.
//
// The official MCP SDK speaks the protocol, over a transport that survives a
// bad line. A tools/call goes from transport.go through the SDK to call.go,
// which passes it to the session.
package mcp

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/internal/stack"
)

const instructions = "errand's tools act on the user's machine, under the operator's policy. " +
	"Relative paths start at the workspace. A refusal says which part of the call was refused and what to do next; " +
	"do not look for another way to the same effect."

// catchAll is the only tool that the SDK knows of, and no client sees it. The
// SDK would refuse a name that is not registered, but which tools exist is for
// the session to say, call by call, and it records the calls that it refuses.
var catchAll = &mcp.Tool{Name: "catch_all", InputSchema: &jsonschema.Schema{Type: "object"}}

// Options fit a server to its client.
type Options struct {
	// Format holds for every result. With TextOnly, there is no structuredContent
	// and tools have no output schemas.
	Format gate.Format
}

type server struct {
	options   Options
	ctx       context.Context // ends with the connection
	host      *app.Host
	session   *app.Session
	sdk       *mcp.Server
	transport *transport
	slots     *slots
	tokens    formTokens

	// initialized says that the client has sent initialize, so that its calls
	// need not name a revision.
	initialized atomic.Bool

	mu     sync.Mutex
	listed []app.Tool // what the client was last told, or nil
}

// Serve serves a client until it closes in, or ctx ends.
func Serve(ctx context.Context, host *app.Host, session *app.Session, options Options, in io.Reader, out io.Writer) error {
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{
		options:   options,
		ctx:       serving,
		host:      host,
		session:   session,
		transport: newTransport(in, out, session.Close, stop),
		slots:     newSlots(func() int { return host.Config().Execution.MaxConcurrent }),
	}
	s.sdk = mcp.NewServer(&mcp.Implementation{Name: "errand", Version: buildinfo.Version()}, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.sdk.AddTool(catchAll, s.callTool)
	s.sdk.AddReceivingMiddleware(s.intercept)
	client, err := s.sdk.Connect(serving, s.transport, nil)
	if err != nil {
		return err
	}
	go s.announceChanges(host.Changes(serving), host.Config())
	// A read of stdin cannot be interrupted, so the end of ctx does not wait for it.
	go func() { stop(client.Wait()) }()

	<-serving.Done()
	err = context.Cause(serving)
	clientLeft := errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET)
	if ctx.Err() != nil || clientLeft {
		return nil
	}
	return err
}

// intercept puts the session's tools in the place of the SDK's.
func (s *server) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if call, ok := req.(*mcp.CallToolRequest); ok {
			stack.Grow()
			return s.routeCall(ctx, call, next)
		}
		result, err := next(ctx, method, req)
		if err != nil {
			return nil, err
		}
		switch result := result.(type) {
		case *mcp.InitializeResult:
			s.initialized.Store(true)
		case *mcp.ListToolsResult:
			result.Tools = s.listTools(ctx)
		}
		return result, nil
	}
}
