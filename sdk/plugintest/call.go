package plugintest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"testing"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Result is how a call went.
type Result struct {
	// Plan is what the plugin said that it would do.
	Plan sdk.Plan
	// Err is why the call could not be carried out, or nil. A plugin that has
	// crashed is unavailable.
	Err *sdk.Error
	// Output is the result as JSON, and Text its readable form.
	Output json.RawMessage
	Text   string
	// Images came with the result.
	Images []sdk.Image
	// Stdout and Stderr are the streamed output, as far as the record would keep it.
	Stdout, Stderr []byte

	t testing.TB
}

// Decode stores the result's JSON in out, or fails the test if the call failed.
func (r Result) Decode(out any) {
	r.t.Helper()
	if r.Err != nil {
		r.t.Fatalf("the call failed with %s: %s", r.Err.Code, r.Err.Message)
	}
	if err := json.Unmarshal(r.Output, out); err != nil {
		r.t.Fatalf("decoding %s: %v", r.Output, err)
	}
}

// Code returns the code of Err, or "" if the call was carried out.
func (r Result) Code() sdk.Code {
	if r.Err == nil {
		return ""
	}
	return r.Err.Code
}

// Plan returns what a call would do, preview included, and runs nothing. The
// input is JSON text in a string, or anything that encodes to a JSON object.
// The error is an [*sdk.Error].
func (p *Plugin) Plan(tool string, input any) (sdk.Plan, error) {
	planned, err := p.plan(p.t.Context(), tool, input, true)
	if err != nil {
		return sdk.Plan{}, err
	}
	defer planned.Discard()
	return convert.PlanFromProto(planned.Plan), nil
}

// Call plans a call and runs it. The input is as for [Plugin.Plan].
func (p *Plugin) Call(tool string, input any) Result {
	return p.CallContext(p.t.Context(), tool, input)
}

// CallContext is [Plugin.Call] with a context that cancels the call.
func (p *Plugin) CallContext(ctx context.Context, tool string, input any) Result {
	return p.Prepare(tool, input)(ctx)
}

// Prepare plans a call, resolves its paths as the host does when it judges
// them, and returns the function that runs it. In between, a test can change
// the world behind the plugin's back.
func (p *Plugin) Prepare(tool string, input any) (run func(context.Context) Result) {
	result := Result{t: p.t}
	planned, err := p.plan(p.t.Context(), tool, input, false)
	if err != nil {
		result.Err = sdk.AsError(err)
		return func(context.Context) Result { return result }
	}
	result.Plan = convert.PlanFromProto(planned.Plan)
	opts := pluginconn.RunOptions{Paths: judge(result.Plan), Readable: p.readable, Output: result.collect}
	return func(ctx context.Context) Result {
		reply, err := planned.Run(ctx, opts)
		result.Err = sdk.AsError(failure(reply.GetError(), err))
		result.Output, result.Text = reply.GetOutput(), reply.GetText()
		for _, image := range reply.GetImages() {
			result.Images = append(result.Images, sdk.Image{MediaType: image.GetMediaType(), Data: image.GetData()})
		}
		return result
	}
}

func (p *Plugin) plan(ctx context.Context, tool string, input any, preview bool) (*pluginconn.Planned, error) {
	planned, err := p.conn.Plan(ctx, &pluginv1.PlanRequest{
		CallId: rand.Text(), Tool: tool, Input: p.encode(input),
		Session: convert.SessionToProto(p.Session), Execution: convert.ExecutionToProto(p.Execution), WantPreview: preview,
		ChangedFiles: wire.Bytes(p.ChangedFiles), ResultBytes: int64(p.ResultBytes),
	})
	if err != nil {
		return nil, failure(nil, err)
	}
	if refusal := planned.Plan.GetError(); refusal != nil {
		planned.Discard()
		return nil, failure(refusal, nil)
	}
	return planned, nil
}

func failure(reported *pluginv1.Error, transport error) error {
	switch {
	case transport != nil:
		return sdk.Errorf(sdk.CodeUnavailable, "the plugin failed: %v", transport)
	case reported != nil:
		return &sdk.Error{Code: sdk.Code(reported.GetCode()), Message: reported.GetMessage()}
	}
	return nil
}

func (r *Result) collect(output *pluginv1.Output) {
	if output.GetStream() == pluginv1.Stream_STREAM_STDERR {
		r.Stderr = append(r.Stderr, output.GetData()...)
	} else {
		r.Stdout = append(r.Stdout, output.GetData()...)
	}
}

func (p *Plugin) readable(paths []string) []bool {
	answers := make([]bool, len(paths))
	for i, path := range paths {
		answers[i] = p.Readable == nil || p.Readable(path)
	}
	return answers
}

func judge(plan sdk.Plan) []*pluginv1.JudgedPath {
	var paths []*pluginv1.JudgedPath
	for _, effect := range plan.Effects {
		if effect.Kind != sdk.KindRead && effect.Kind != sdk.KindWrite {
			continue
		}
		resolved := resolve(effect.Path, effect.NoFollow)
		paths = append(paths, &pluginv1.JudgedPath{Path: []byte(effect.Path), Resolved: []byte(resolved)})
	}
	return paths
}

// resolve follows links as the host does. A path that the host would refuse to
// judge is left as it is.
func resolve(path string, noFollow bool) string {
	resolved, err := fspath.Resolve(path, noFollow)
	if err != nil {
		return path
	}
	return resolved.Target
}
