// Package mcp offers one session's tools over MCP on a pair of streams.
//
// Calls of tools are served here, and all else by the MCP SDK. The SDK would
// allocate some 100 KiB for each call and scan each result three times, which
// for a file read is more work than the read; and it knows a fixed set of tools,
// whereas which there are is the gate's to say, call by call.
package mcp

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"syscall"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/crew"
	"github.com/errand/errand/internal/buildinfo"
)

const instructions = "errand runs commands, edits files and searches on the user's machine, under the operator's policy. " +
	"Relative paths start at the workspace. A refusal says which part of the call was refused and what to do next; " +
	"do not look for another way to the same effect."

// placeholder is the only tool that the SDK knows of, and no client sees it.
// Adding it again makes the SDK announce a changed list.
var placeholder = &mcp.Tool{Name: "placeholder", InputSchema: &jsonschema.Schema{Type: "object"}}

type server struct {
	ctx      context.Context
	host     *app.Host
	session  *app.Session
	identity *mcp.Implementation
	link     *link
	inbox    chan jsonrpc.Message // what is left to the SDK
	sdk      *mcp.Server
	client   *mcp.ServerSession
	crew     *crew.Crew
	running  runningCalls
	tickets  tickets

	mu     sync.Mutex
	listed []app.Tool // what the client was last told, or nil
}

// Serve serves a client until it closes in, or ctx ends.
func Serve(ctx context.Context, host *app.Host, session *app.Session, in io.Reader, out io.Writer) (err error) {
	serving, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{
		ctx: serving, host: host, session: session, identity: &mcp.Implementation{Name: "errand", Version: buildinfo.Version()},
		link: newLink(in, out, stop), inbox: make(chan jsonrpc.Message), crew: crew.New(serving),
	}
	s.sdk = mcp.NewServer(s.identity, &mcp.ServerOptions{
		Instructions: instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
	})
	s.sdk.AddReceivingMiddleware(s.fillListing)
	if s.client, err = s.sdk.Connect(serving, sdkTransport{s}, nil); err != nil {
		return err
	}
	go s.announceChanges(s.host.Changes(serving), s.host.Config())
	go func() { stop(s.client.Wait()) }()
	// A read of stdin cannot be interrupted, so the end of ctx does not wait for it.
	go func() { stop(s.dispatch()) }()

	<-serving.Done()
	err = context.Cause(serving)
	if ctx.Err() != nil || errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return nil // told to stop, or the client has gone
	}
	return err
}

// fillListing puts the session's tools into the SDK's answer to tools/list.
func (s *server) fillListing(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.Tools = s.listTools(ctx)
		}
		return result, err
	}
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
	var known []app.Tool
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
			s.sdk.AddTool(placeholder, nil)
		}
	}
}
