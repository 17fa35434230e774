package sdk

import "github.com/errand/errand/internal/wire"

// The host needs these too, and gets them through package internal/convert.
func init() {
	wire.Conversions = []any{
		Effect.proto,
		effectFromProto,
		planFromProto,
		Execution.proto,
		(*Call).sandboxEntry,
		ApprovalRequest.proto,
		approvalRequestFromProto,
		Answer.proto,
		grantFromProto,
		HistoryCall.proto,
		Selection.proto,
		UndoRequest.proto,
		fileChangeFromProto,
		undoResultFromProto,
		AnyTool.describe,
		AnyTool.plan,
	}
}
