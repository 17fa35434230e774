package sdk

import "github.com/errand/errand/internal/wire"

// The host needs these too, and gets them through package internal/convert.
func init() {
	wire.SDK = wire.SDKFuncs[Effect, ApprovalRequest, Plan, *Call, AnyTool]{
		EffectToProto:            Effect.proto,
		EffectFromProto:          effectFromProto,
		ApprovalRequestToProto:   ApprovalRequest.proto,
		ApprovalRequestFromProto: approvalRequestFromProto,
		SandboxEntry:             (*Call).sandboxEntry,
		DescribeTool:             AnyTool.describe,
		PlanTool:                 AnyTool.plan,
	}
}
