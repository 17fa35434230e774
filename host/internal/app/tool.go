package app

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// tool is an entry of the catalog: a tool of a plugin, or of the host itself.
type tool struct {
	*pluginv1.Tool
	capability string
	// One of these two is set.
	plugin  *launcher.Plugin
	builtin sdk.AnyTool
}

func newPluginTool(p *launcher.Plugin, described *pluginv1.Tool) *tool {
	t := &tool{Tool: described, capability: described.GetCapability(), plugin: p}
	if t.capability == "" {
		t.capability = p.Name
	}
	return t
}

func newBuiltinTool(builtin sdk.AnyTool) *tool {
	described, err := convert.DescribeTool(builtin)
	if err != nil {
		panic(err) // its types are fixed, and every test gets here
	}
	return &tool{Tool: described, capability: described.GetCapability(), builtin: builtin}
}

func (t *tool) enabled() bool { return t.plugin == nil || t.plugin.Enabled }

// builtinTool serves a tool of the host's own to one session.
type builtinTool struct {
	tool    sdk.AnyTool
	session sdk.Session
}

// Plan implements [gate.Tool].
func (t builtinTool) Plan(ctx context.Context, req gate.PlanRequest) (*gate.PlannedCall, error) {
	call := &sdk.Call{
		ID: req.CallID, Session: t.session, WantPreview: req.WantPreview,
		ResultBytes: req.Format.MaxBytes, TextOnly: req.Format.TextOnly,
	}
	plan, run, err := convert.PlanTool(t.tool, ctx, call, req.Input)
	if err != nil {
		return nil, err
	}
	return &gate.PlannedCall{
		Plan: plan,
		Run: func(ctx context.Context, _ gate.RunOptions) (gate.Reply, error) {
			result, err := run(ctx)
			return replyFromProto(result), err
		},
		Close: func() {},
	}, nil
}

// planNoEffect is the plan of a tool that touches only what its agent already has.
func planNoEffect[In any](context.Context, *sdk.Call, *In) (sdk.Plan, error) {
	return sdk.Plan{NoEffect: true}, nil
}

func replyFromProto(result *pluginv1.Result) gate.Reply {
	reply := gate.Reply{JSON: result.GetOutput(), Text: result.GetText()}
	for _, image := range result.GetImages() {
		reply.Images = append(reply.Images, sdk.Image{MediaType: image.GetMediaType(), Data: image.GetData()})
	}
	return reply
}

// Tool describes a tool that is on offer.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description"`
	Capability  string `json:"capability"`
	// Plugin is empty for the host's own tools.
	Plugin       string          `json:"plugin,omitempty"`
	InputSchema  json.RawMessage `json:"input_schema"`
	OutputSchema json.RawMessage `json:"output_schema"`
	ReadOnly     bool            `json:"read_only"`
	Idempotent   bool            `json:"idempotent"`
	OpenWorld    bool            `json:"open_world"`
}

func (t *tool) describe() Tool {
	described := Tool{
		Name: t.GetName(), Title: t.GetTitle(), Description: t.GetDescription(), Capability: t.capability,
		InputSchema: t.GetInputSchema(), OutputSchema: resultSchema(t.GetOutputSchema(), t.GetRunsCommands(), t.GetReadOnly()),
		ReadOnly: t.GetReadOnly(), Idempotent: t.GetIdempotent(), OpenWorld: t.GetOpenWorld(),
	}
	if t.plugin != nil {
		described.Plugin = t.plugin.Name
	}
	return described
}
