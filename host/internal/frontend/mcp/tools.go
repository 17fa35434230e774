package mcp

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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
		tools[i] = s.describe(t)
	}
	return tools
}

// maxDeclaredSize is the largest size of a result that Claude Code lets a tool declare.
const maxDeclaredSize = 500_000

func (s *server) describe(t app.Tool) *mcp.Tool {
	format := s.options.Format
	tool := &mcp.Tool{
		Name: t.Name, Description: t.Description, InputSchema: t.InputSchema,
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: t.ReadOnly, IdempotentHint: t.Idempotent, OpenWorldHint: new(t.OpenWorld)},
		// Without these, Claude Code hides the tool behind a search, and shows its
		// model only the first 2 KB of a large result.
		Meta: mcp.Meta{
			"anthropic/alwaysLoad":         true,
			"anthropic/maxResultSizeChars": min(cmp.Or(format.MaxBytes, maxDeclaredSize), maxDeclaredSize),
		},
	}
	if !format.TextOnly {
		tool.Title, tool.Annotations.Title = t.Title, t.Title
		tool.Annotations.DestructiveHint = new(!t.ReadOnly)
		tool.OutputSchema = t.OutputSchema
		return tool
	}
	// The list goes into every prompt, so this form leaves out what changes
	// nothing. A client takes a tool without hints for one that may do harm, and
	// the tool itself refuses a field that it does not know.
	if !t.ReadOnly {
		tool.Annotations = nil
	}
	if open, ok := bytes.CutSuffix(t.InputSchema, []byte(`,"additionalProperties":false}`)); ok {
		tool.InputSchema = json.RawMessage(string(open) + "}")
	}
	return tool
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
