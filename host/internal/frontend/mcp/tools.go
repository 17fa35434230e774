package mcp

import (
	"context"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
)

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
			s.sdk.AddTool(catchAll, s.callTool) // which makes the SDK send tools/list_changed
		}
	}
}
