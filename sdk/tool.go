package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/errand/errand/internal/plainjson"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk/internal/schema"
)

// Tool is one tool of a plugin. In and Out are structs, from which its JSON
// Schemas are derived. These struct tags count:
//
//	json:"name"            the field's name; with omitempty or omitzero it is optional
//	jsonschema:"text"      its description
//	enum:"a,b"             the values that a string may have
//	minimum:"1"            the bounds of a number, with maximum
//
// Input is checked against the schema before Plan sees it. A number, boolean,
// array or object may come as a string. An optional field is absent if it is
// null, or "" or 0 where the schema rules that value out. Fields that clients add
// for their own use, such as toolCallId, are dropped unless In has them.
//
// If Out implements [Texter] or [Imager], the result carries that text or those
// images too.
type Tool[In, Out any] struct {
	// Name is what a model calls, such as "read_file". It is unique in a host.
	Name string
	// Title is the name for people.
	Title string
	// Description is written for a model.
	Description string
	// Capability is what an agent must hold to be offered the tool. A tool
	// that has none gets its plugin's name.
	Capability string

	// ReadOnly, Idempotent and OpenWorld are hints for MCP clients. The policy
	// judges effects and never trusts these.
	ReadOnly, Idempotent, OpenWorld bool
	// RunsCommands makes the tool depend on `execution.enabled`, and fills in
	// [Call.Execution].
	RunsCommands bool
	// WantsChangedFiles fills in [Call.ChangedFiles].
	WantsChangedFiles bool

	// Plan says what the call would do, and changes nothing. Without it, a call
	// is a use of the tool. It runs before the policy is consulted and its error
	// reaches the caller, so it should fail on malformed input only, and leave
	// what is on the disk for Run to report.
	Plan func(ctx context.Context, call *Call, in *In) (Plan, error)
	// Run carries out a call that the host has allowed, and returns soon after
	// ctx is canceled. It gets the same *In as Plan, which may have left notes in
	// unexported fields. Return an error from [Errorf] to choose its code.
	Run func(ctx context.Context, call *Call, in *In) (Out, error)
}

// Texter is a result that has a readable form. Some clients show a model only
// that, and others only the JSON, so each must be complete.
type Texter interface {
	Text() string
}

// Imager is a result that comes with images.
type Imager interface {
	Images() []Image
}

// Image is a picture in a result.
type Image struct {
	// MediaType is such as "image/png".
	MediaType string
	// Data is the file's bytes.
	Data []byte
}

// AnyTool is a [Tool] of any input and output.
type AnyTool interface {
	name() string
	describe() (*pluginv1.Tool, error)
	plan(ctx context.Context, call *Call, input []byte) (Plan, wire.RunFunc, error)
}

func (t Tool[In, Out]) name() string { return t.Name }

// describe returns the tool as the protocol carries it.
func (t Tool[In, Out]) describe() (*pluginv1.Tool, error) {
	if t.Run == nil {
		return nil, fmt.Errorf("tool %q has no Run function", t.Name)
	}
	input, err := marshalSchema(inputSchema[In]())
	if err != nil {
		return nil, fmt.Errorf("the input of tool %q: %w", t.Name, err)
	}
	output, err := marshalSchema(schema.Output(reflect.TypeFor[Out]()))
	if err != nil {
		return nil, fmt.Errorf("the output of tool %q: %w", t.Name, err)
	}
	return &pluginv1.Tool{
		Name: t.Name, Title: t.Title, Description: t.Description, Capability: t.Capability,
		InputSchema: input, OutputSchema: output,
		ReadOnly: t.ReadOnly, Idempotent: t.Idempotent, OpenWorld: t.OpenWorld, RunsCommands: t.RunsCommands,
		WantsChangedFiles: t.WantsChangedFiles,
	}, nil
}

// Decode checks JSON against the tool's input schema and returns it as an In,
// as happens before Plan is called. It lets a test try inputs without a host.
func (t Tool[In, Out]) Decode(input []byte) (*In, error) {
	s, err := inputSchema[In]()
	if err != nil {
		return nil, err
	}
	in := new(In)
	if err := schema.DecodeArguments(s, input, in); err != nil {
		return nil, Errorf(CodeInvalidArgument, "%s: %v", t.Name, err)
	}
	return in, nil
}

func (t Tool[In, Out]) plan(ctx context.Context, call *Call, input []byte) (plan Plan, run wire.RunFunc, err error) {
	in, err := t.Decode(input)
	if err == nil && t.Plan != nil {
		plan, err = t.Plan(ctx, call, in)
	}
	if err != nil {
		return Plan{}, nil, err
	}
	return plan, func(ctx context.Context) (*pluginv1.Result, error) {
		out, err := t.Run(ctx, call, in)
		if err != nil {
			return nil, err
		}
		return resultProto(&out)
	}, nil
}

// resultProto returns a tool's Out as the protocol carries it.
func resultProto(out any) (*pluginv1.Result, error) {
	encoded, err := plainjson.Marshal(out)
	if err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	result := &pluginv1.Result{Output: encoded}
	if texter, ok := out.(Texter); ok {
		result.Text = wire.Text(texter.Text())
	}
	if imager, ok := out.(Imager); ok {
		for _, image := range imager.Images() {
			result.Images = append(result.Images, &pluginv1.Image{MediaType: wire.Text(image.MediaType), Data: image.Data})
		}
	}
	return result, nil
}

var inputSchemas sync.Map // reflect.Type to *jsonschema.Schema

func inputSchema[In any]() (*jsonschema.Schema, error) {
	t := reflect.TypeFor[In]()
	if cached, ok := inputSchemas.Load(t); ok {
		return cached.(*jsonschema.Schema), nil
	}
	s, err := schema.Input(t)
	if err == nil {
		inputSchemas.Store(t, s)
	}
	return s, err
}

func marshalSchema(s *jsonschema.Schema, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return json.Marshal(s)
}
