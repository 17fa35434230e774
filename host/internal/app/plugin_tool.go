package app

import (
	"bytes"
	"context"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// pluginTool serves a plugin's tool to one session. It speaks the plugin
// protocol, and trusts nothing that the plugin answers.
type pluginTool struct {
	*tool
	config  *sessionConfig
	secrets *secrets
	sandbox *confine.Session
	// changedFiles returns the paths that the session has changed.
	changedFiles func(context.Context) []string
}

// Plan implements [gate.Tool].
func (t pluginTool) Plan(ctx context.Context, req gate.PlanRequest) (*gate.PlannedCall, error) {
	if !t.GetRunsCommands() {
		return t.plan(ctx, req, nil)
	}
	cancelUpdate := t.secrets.updateMeanwhile(ctx, t.config)
	defer cancelUpdate()
	execution, err := t.executionWithEnvrc(ctx)
	if err != nil {
		return nil, err
	}
	planned, err := t.plan(ctx, req, execution)
	if err != nil {
		return nil, err
	}
	if planned.Plan.Sandboxed && t.config.boundary.RunsOutside(planned.Plan) {
		planned.Close()
		return t.planOutside(ctx, req, t.config.boundary.SafePath(planned.Plan))
	}
	t.noteEnvrc(planned)
	return planned, nil
}

// plan asks the plugin for its plan. execution is nil for a tool that runs no commands.
func (t pluginTool) plan(ctx context.Context, req gate.PlanRequest, execution *pluginv1.Execution) (*gate.PlannedCall, error) {
	request := &pluginv1.PlanRequest{
		CallId:       req.CallID,
		Tool:         t.GetName(),
		Input:        req.Input,
		Session:      t.config.sessionProto,
		WantPreview:  req.WantPreview,
		Execution:    execution,
		ResultBytes:  int64(req.Format.MaxBytes),
		TextOnly:     req.Format.TextOnly,
		OfferedTools: t.config.offeredTools(ctx),
	}
	if t.GetWantsChangedFiles() {
		request.ChangedFiles = wire.Bytes(t.changedFiles(ctx))
	}
	call, releasePlugin, err := t.plugin.Plan(ctx, request)
	if err != nil {
		return nil, notRun(err)
	}
	closeCall := func() {
		call.Discard()
		releasePlugin()
	}
	if refusal := call.Plan.GetError(); refusal != nil {
		closeCall()
		return nil, errorFromProto(refusal)
	}

	plan := convert.PlanFromProto(call.Plan)
	checkSandboxClaim(&plan, execution.GetSandbox() != nil)
	if len(plan.Variables) > 0 {
		t.secrets.add(plan.Variables)
	}
	run := func(ctx context.Context, opts gate.RunOptions) (gate.Reply, error) {
		if execution.GetSandbox() != nil {
			return t.runWithSandbox(ctx, call, plan, opts)
		}
		return t.run(ctx, call, connRunOptions(opts))
	}
	return &gate.PlannedCall{Plan: plan, Run: run, Close: closeCall}, nil
}

func (t pluginTool) run(ctx context.Context, call *pluginconn.Planned, opts pluginconn.RunOptions) (gate.Reply, error) {
	result, err := call.Run(ctx, opts)
	if err != nil {
		if t.GetRunsCommands() && !call.Plan.GetReadOnly() {
			// A dead plugin's command may write until it has been stopped, and
			// history must not take its last look before that.
			time.Sleep(supervisor.OrphanLifetime)
		}
		return gate.Reply{}, sdk.Errorf(sdk.CodeUnavailable,
			"The call was cut off: %v. It may have done part of its work and is not repeated, so check before you make it again.", t.plugin.Unavailable(err))
	}
	t.plugin.ResetBackoff()
	if failure := result.GetError(); failure != nil {
		return gate.Reply{}, errorFromProto(failure)
	}
	if t.plugin.Standard {
		// Its JSON comes straight from the encoder. Checking it would add 0.02 of a
		// spawn of Bash to a read of 4 KiB.
		return replyFromProto(result), nil
	}
	object, ok := oneLineObject(result.GetOutput())
	if !ok {
		return gate.Reply{}, sdk.Errorf(sdk.CodeInternal, "The call ran, but the plugin %q gave a result that is not a JSON object.", t.plugin.Name)
	}
	result.Output = object
	return replyFromProto(result), nil
}

func connRunOptions(opts gate.RunOptions) pluginconn.RunOptions {
	out := pluginconn.RunOptions{
		Live:     opts.Live,
		Readable: opts.Readable,
		Output: func(output *pluginv1.Output) {
			stream := record.Stdout
			if output.GetStream() == pluginv1.Stream_STREAM_STDERR {
				stream = record.Stderr
			}
			opts.Output(stream, output.GetData(), output.GetSkipped())
		},
	}
	for _, j := range opts.Verdict.Effects {
		if j.Resolved != "" {
			out.Paths = append(out.Paths, &pluginv1.JudgedPath{Path: []byte(j.Effect.Path), Resolved: []byte(j.Resolved)})
		}
	}
	for _, s := range opts.Secrets.Secrets() {
		out.Secrets = append(out.Secrets, []byte(s.Name+"="+s.Value))
	}
	return out
}

// oneLineObject checks a plugin's JSON, which front ends pass on unread, and
// removes its line breaks.
func oneLineObject(text []byte) ([]byte, bool) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		return []byte("{}"), true
	}
	if text[0] != '{' || !utf8.Valid(text) {
		return nil, false
	}
	var line bytes.Buffer
	err := json.Compact(&line, text)
	return line.Bytes(), err == nil
}

func notRun(cause error) error {
	return sdk.Errorf(sdk.CodeUnavailable, "The call did not run: %v. `errand doctor` tells the operator more.", cause)
}

// errorFromProto keeps a plugin to the error codes that it may give.
func errorFromProto(reported *pluginv1.Error) error {
	code := sdk.Code(reported.GetCode())
	switch code {
	case sdk.CodeInvalidArgument, sdk.CodeNotFound, sdk.CodeConflict, sdk.CodeTooLarge, sdk.CodeDenied, sdk.CodeUnavailable:
	default:
		code = sdk.CodeInternal
	}
	return &sdk.Error{Code: code, Message: reported.GetMessage()}
}
