package convert

import (
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// HistoryCallToProto converts a call whose changes are to be kept.
func HistoryCallToProto(c sdk.HistoryCall) *pluginv1.HistoryCall {
	return &pluginv1.HistoryCall{
		Id: wire.Text(c.ID), Session: SessionToProto(c.Session), Tool: wire.Text(c.Tool),
		Unseen: c.Unseen, Background: c.Background, ClientCallId: wire.Text(c.ClientCallID), HostLock: []byte(c.HostLock),
		Writes: wire.Map(c.Writes, func(w sdk.PlannedWrite) *pluginv1.PlannedWrite {
			return &pluginv1.PlannedWrite{Path: []byte(w.Path), Tree: w.Tree}
		}),
	}
}

// SelectionToProto converts a selection of changes.
func SelectionToProto(s sdk.Selection) *pluginv1.Selection {
	return &pluginv1.Selection{
		Workspace: []byte(s.Workspace), CallId: wire.Text(s.CallID), SessionId: wire.Text(s.SessionID),
		SinceMs: wire.Millis(s.Since), Paths: wire.Bytes(s.Paths),
	}
}

// UndoRequestToProto converts a request to undo.
func UndoRequestToProto(r sdk.UndoRequest) *pluginv1.UndoRequest {
	return &pluginv1.UndoRequest{
		Call: HistoryCallToProto(r.Call), Selection: SelectionToProto(r.Selection),
		DryRun: r.DryRun, Force: r.Force, Uncertain: r.Uncertain, Diffs: r.Diffs,
	}
}

// FileChangeFromProto converts a change to one file.
func FileChangeFromProto(c *pluginv1.FileChange) sdk.FileChange {
	s := c.GetSession()
	return sdk.FileChange{
		Session: sdk.Session{ID: s.GetId(), Agent: s.GetAgent(), Workspace: string(s.GetWorkspace())},
		CallID:  c.GetCallId(), Tool: c.GetTool(), Time: wire.Time(c.GetTimeMs()),
		Path: string(c.GetPath()), Kind: sdk.ChangeKind(c.GetKind()), Folder: c.GetFolder(),
		NotKept: c.GetNotKept(), Uncertain: c.GetUncertain(), Undone: c.GetUndone(), Undo: c.GetUndo(),
	}
}

// PathReasonFromProto converts a path with its reason.
func PathReasonFromProto(p *pluginv1.PathReason) sdk.PathReason {
	return sdk.PathReason{Path: string(p.GetPath()), Reason: p.GetReason()}
}

// UndoResultFromProto converts what an undo did, or would do.
func UndoResultFromProto(r *pluginv1.UndoResponse) sdk.UndoResult {
	return sdk.UndoResult{
		Conflicts: wire.Map(r.GetConflicts(), PathReasonFromProto),
		Skipped:   wire.Map(r.GetSkipped(), PathReasonFromProto),
		CallIDs:   r.GetCallIds(),
		Workspace: string(r.GetWorkspace()),
		Steps: wire.Map(r.GetSteps(), func(s *pluginv1.UndoStep) sdk.UndoStep {
			return sdk.UndoStep{
				Path: string(s.GetPath()), Kind: sdk.ChangeKind(s.GetKind()), Folder: s.GetFolder(), Agent: s.GetAgent(), Diff: string(s.GetDiff()),
			}
		}),
	}
}
