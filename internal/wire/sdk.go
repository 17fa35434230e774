package wire

import (
	"context"

	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// SDKFuncs are the functions of package sdk that the host needs too. The SDK
// does not export them, so that its API shows no protobuf. The type parameters
// stand for the SDK's types, which this package cannot import.
type SDKFuncs[Effect, ApprovalRequest, Plan, Call, Tool any] struct {
	EffectToProto            func(Effect) *pluginv1.Effect
	EffectFromProto          func(*pluginv1.Effect) Effect
	ApprovalRequestToProto   func(ApprovalRequest) *pluginv1.ApprovalRequest
	ApprovalRequestFromProto func(*pluginv1.ApprovalRequest) ApprovalRequest
	SandboxEntry             func(Call) *pluginv1.SandboxEntry
	DescribeTool             func(Tool) (*pluginv1.Tool, error)
	PlanTool                 func(Tool, context.Context, Call, []byte) (Plan, RunFunc, error)
}

// RunFunc runs a call that has been planned.
type RunFunc = func(context.Context) (*pluginv1.Result, error)

// SDK holds the [SDKFuncs]. Package sdk sets it, and package convert reads it.
var SDK any
