package app

import (
	"bytes"
	"context"
	"encoding/json"
	"unicode/utf8"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// tool is a tool of a plugin or of the host itself. The gate treats both alike.
type tool struct {
	*pluginv1.Tool
	capability string
	plugin     *launcher.Plugin // nil for the host's own
	plan       func(context.Context, *pluginv1.PlanRequest) (*planned, error)
}

// planned is a call that its tool is ready to run. It must be discarded, also
// after it has run.
type planned struct {
	sdk.Plan
	run     func(context.Context, pluginconn.RunOptions) (*pluginv1.Result, error)
	discard func()
}

func pluginTool(p *launcher.Plugin, described *pluginv1.Tool) *tool {
	t := &tool{Tool: described, capability: described.GetCapability(), plugin: p}
	if t.capability == "" {
		t.capability = p.Name
	}
	t.plan = func(ctx context.Context, req *pluginv1.PlanRequest) (*planned, error) {
		call, release, err := p.Plan(ctx, req)
		if err != nil {
			return nil, notRun(err)
		}
		discard := func() {
			call.Discard()
			release()
		}
		if refusal := call.Plan.GetError(); refusal != nil {
			discard()
			return nil, reportedError(refusal)
		}
		return &planned{Plan: convert.PlanFromProto(call.Plan), discard: discard, run: runInPlugin(p, call)}, nil
	}
	return t
}

func runInPlugin(p *launcher.Plugin, call *pluginconn.Planned) func(context.Context, pluginconn.RunOptions) (*pluginv1.Result, error) {
	return func(ctx context.Context, opts pluginconn.RunOptions) (*pluginv1.Result, error) {
		reply, err := call.Run(ctx, opts)
		if err != nil {
			return nil, sdk.Errorf(sdk.CodeUnavailable,
				"The call was cut off: %v. It may have done part of its work and is not repeated, so check before you make it again.", p.Blame(err))
		}
		p.Served()
		if failure := reply.GetError(); failure != nil {
			return nil, reportedError(failure)
		}
		var ok bool
		if reply.Output, ok = oneLineObject(reply.GetOutput()); !ok {
			return nil, sdk.Errorf(sdk.CodeInternal, "The call ran, but the plugin %q gave a result that is not a JSON object.", p.Name)
		}
		return reply, nil
	}
}

// oneLineObject checks a plugin's JSON, which front ends pass on unread.
func oneLineObject(text []byte) ([]byte, bool) {
	switch text = bytes.TrimSpace(text); {
	case len(text) == 0:
		return []byte("{}"), true
	case text[0] != '{' || !utf8.Valid(text):
		return nil, false
	case bytes.IndexByte(text, '\n') < 0 && bytes.IndexByte(text, '\r') < 0:
		// The library is several times quicker, but has no bound on its recursion.
		if len(text) <= 1<<20 {
			return text, fastjson.Valid(text)
		}
		return text, json.Valid(text)
	}
	var line bytes.Buffer
	err := json.Compact(&line, text)
	return line.Bytes(), err == nil
}

func notRun(cause error) error {
	return sdk.Errorf(sdk.CodeUnavailable, "The call did not run: %v. `errand doctor` tells the operator more.", cause)
}

// reportedError keeps a plugin to the codes that are its to give.
func reportedError(reported *pluginv1.Error) error {
	switch code := sdk.Code(reported.GetCode()); code {
	case sdk.CodeInvalidArgument, sdk.CodeNotFound, sdk.CodeConflict, sdk.CodeTooLarge, sdk.CodeDenied, sdk.CodeUnavailable:
		return &sdk.Error{Code: code, Message: reported.GetMessage()}
	}
	return &sdk.Error{Code: sdk.CodeInternal, Message: reported.GetMessage()}
}

// hostTool makes a tool that works on the host's own data. Such a tool touches
// only what its agent already has, so its plan has no effect.
func hostTool[In, Out any](t sdk.Tool[In, Out]) *tool {
	described, err := convert.DescribeTool(t)
	if err != nil {
		panic(err) // its types are fixed, and every test gets here
	}
	return &tool{Tool: described, capability: t.Capability, plan: func(ctx context.Context, req *pluginv1.PlanRequest) (*planned, error) {
		session := sdk.Session{ID: req.GetSession().GetId(), Agent: req.GetSession().GetAgent()}
		_, runTool, err := convert.PlanTool(t, ctx, &sdk.Call{ID: req.GetCallId(), Session: session}, req.GetInput())
		if err != nil {
			return nil, err
		}
		run := func(ctx context.Context, _ pluginconn.RunOptions) (*pluginv1.Result, error) { return runTool(ctx) }
		return &planned{Plan: sdk.Plan{NoEffect: true}, run: run, discard: func() {}}, nil
	}}
}
