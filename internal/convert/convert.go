// Package convert turns the SDK's types into the plugin protocol's messages
// and back, for the host and the standard plugins.
//
// The functions are written in package sdk, which needs them itself and so
// cannot import them from here. It keeps them unexported, so that its API shows
// no protobuf, and hands them over through [wire.Conversions].
package convert

import (
	"context"
	"fmt"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Conversions for tool calls. An effect of an unknown kind becomes unanalyzed.
var (
	EffectToProto    = lookUp[func(sdk.Effect) *pluginv1.Effect]()
	EffectFromProto  = lookUp[func(*pluginv1.Effect) sdk.Effect]()
	PlanFromProto    = lookUp[func(*pluginv1.Plan) sdk.Plan]()
	ExecutionToProto = lookUp[func(sdk.Execution) *pluginv1.Execution]()
)

// Conversions for approvals. AnswerToProto takes the id of the request.
var (
	ApprovalRequestToProto   = lookUp[func(sdk.ApprovalRequest) *pluginv1.ApprovalRequest]()
	ApprovalRequestFromProto = lookUp[func(*pluginv1.ApprovalRequest) sdk.ApprovalRequest]()
	AnswerToProto            = lookUp[func(sdk.Answer, string) *pluginv1.AnswerRequest]()
	GrantFromProto           = lookUp[func(*pluginv1.Grant) sdk.Grant]()
)

// SandboxEntry returns the way into the namespaces of a running call's session, or nil.
var SandboxEntry = lookUp[func(*sdk.Call) *pluginv1.SandboxEntry]()

// Conversions for history.
var (
	HistoryCallToProto  = lookUp[func(sdk.HistoryCall) *pluginv1.HistoryCall]()
	SelectionToProto    = lookUp[func(sdk.Selection) *pluginv1.Selection]()
	UndoRequestToProto  = lookUp[func(sdk.UndoRequest) *pluginv1.UndoRequest]()
	FileChangeFromProto = lookUp[func(*pluginv1.FileChange) sdk.FileChange]()
	UndoResultFromProto = lookUp[func(*pluginv1.UndoResponse) sdk.UndoResult]()
)

// RunFunc runs a call that has been planned.
type RunFunc = func(context.Context) (*pluginv1.Result, error)

// These let the host serve an [sdk.Tool] in its own process.
var (
	// DescribeTool returns the tool's name, schemas and hints.
	DescribeTool = lookUp[func(sdk.AnyTool) (*pluginv1.Tool, error)]()
	// PlanTool checks the JSON input against the tool's schema and plans the call.
	PlanTool = lookUp[func(sdk.AnyTool, context.Context, *sdk.Call, []byte) (sdk.Plan, RunFunc, error)]()
)

// lookUp returns the SDK's function of type F. If there is none, every program
// that imports this package panics as it starts, so any test finds the mistake.
func lookUp[F any]() F {
	var found F
	for _, conversion := range wire.Conversions {
		if f, ok := conversion.(F); ok {
			return f
		}
	}
	panic(fmt.Sprintf("sdk/conversions.go lists no %T", found))
}
