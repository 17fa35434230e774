// Package convert turns the SDK's types into the plugin protocol's messages and
// back, at the host's end of a connection. The plugin's end is in package sdk.
package convert

import (
	"github.com/errand/errand/internal/wire"
	"github.com/errand/errand/sdk"
)

var shared = wire.SDK.(wire.SDKFuncs[sdk.Effect, sdk.ApprovalRequest, sdk.Plan, *sdk.Call, sdk.AnyTool])

// Both ends need these, so they are written in package sdk. An effect of an
// unknown kind becomes unanalyzed.
var (
	EffectToProto            = shared.EffectToProto
	EffectFromProto          = shared.EffectFromProto
	ApprovalRequestToProto   = shared.ApprovalRequestToProto
	ApprovalRequestFromProto = shared.ApprovalRequestFromProto
)

// These reach into the SDK's types.
var (
	// SandboxEntry returns the way into the namespaces of a running call's session, or nil.
	SandboxEntry = shared.SandboxEntry
	// DescribeTool returns a tool's name, schemas and hints.
	DescribeTool = shared.DescribeTool
	// PlanTool checks JSON input against a tool's schema and plans the call, in this process.
	PlanTool = shared.PlanTool
)
