package sdk

import (
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

func convertAll[From, To any](list []From, convert func(From) To) []To {
	var out []To
	for _, item := range list {
		out = append(out, convert(item))
	}
	return out
}

func historyLimitsFromProto(l *pluginv1.HistoryLimits) HistoryLimits {
	return HistoryLimits{
		MaxFileBytes: l.GetMaxFileBytes(),
		MaxBytes:     l.GetMaxBytes(),
		Retain:       time.Duration(l.GetRetainMs()) * time.Millisecond,
	}
}

func (s Session) proto() *pluginv1.Session {
	return &pluginv1.Session{Id: wire.Text(s.ID), Agent: wire.Text(s.Agent), Workspace: []byte(s.Workspace)}
}

func sessionFromProto(s *pluginv1.Session) Session {
	return Session{ID: s.GetId(), Agent: s.GetAgent(), Workspace: string(s.GetWorkspace())}
}

// millis keeps the zero time as 0, which stands for none.
func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}

func (c HistoryCall) proto() *pluginv1.HistoryCall {
	return &pluginv1.HistoryCall{
		Id: wire.Text(c.ID), Session: c.Session.proto(), Tool: wire.Text(c.Tool),
		Unseen: c.Unseen, Background: c.Background, ClientCallId: wire.Text(c.ClientCallID),
		Writes: convertAll(c.Writes, func(w PlannedWrite) *pluginv1.PlannedWrite {
			return &pluginv1.PlannedWrite{Path: []byte(w.Path), Tree: w.Tree}
		}),
	}
}

func historyCallFromProto(c *pluginv1.HistoryCall) HistoryCall {
	return HistoryCall{
		ID: c.GetId(), Session: sessionFromProto(c.GetSession()), Tool: c.GetTool(),
		Unseen: c.GetUnseen(), Background: c.GetBackground(), ClientCallID: c.GetClientCallId(),
		Writes: convertAll(c.GetWrites(), func(w *pluginv1.PlannedWrite) PlannedWrite {
			return PlannedWrite{Path: string(w.GetPath()), Tree: w.GetTree()}
		}),
	}
}

func (c FileChange) proto() *pluginv1.FileChange {
	return &pluginv1.FileChange{
		CallId: wire.Text(c.CallID), Session: c.Session.proto(), Tool: wire.Text(c.Tool), TimeMs: millis(c.Time),
		Path: []byte(c.Path), Kind: wire.Text(string(c.Kind)), Folder: c.Folder,
		NotKept: wire.Text(c.NotKept), Uncertain: c.Uncertain, Undone: c.Undone, Undo: c.Undo,
	}
}

func fileChangeFromProto(c *pluginv1.FileChange) FileChange {
	return FileChange{
		CallID: c.GetCallId(), Session: sessionFromProto(c.GetSession()), Tool: c.GetTool(), Time: fromMillis(c.GetTimeMs()),
		Path: string(c.GetPath()), Kind: ChangeKind(c.GetKind()), Folder: c.GetFolder(),
		NotKept: c.GetNotKept(), Uncertain: c.GetUncertain(), Undone: c.GetUndone(), Undo: c.GetUndo(),
	}
}

func (p PathReason) proto() *pluginv1.PathReason {
	return &pluginv1.PathReason{Path: []byte(p.Path), Reason: wire.Text(p.Reason)}
}

func pathReasonFromProto(p *pluginv1.PathReason) PathReason {
	return PathReason{Path: string(p.GetPath()), Reason: p.GetReason()}
}

func (s Selection) proto() *pluginv1.Selection {
	return &pluginv1.Selection{
		Workspace: []byte(s.Workspace), CallId: wire.Text(s.CallID), SessionId: wire.Text(s.SessionID),
		SinceMs: millis(s.Since), Paths: wire.Bytes(s.Paths),
	}
}

func selectionFromProto(s *pluginv1.Selection) Selection {
	return Selection{
		Workspace: string(s.GetWorkspace()), CallID: s.GetCallId(), SessionID: s.GetSessionId(),
		Since: fromMillis(s.GetSinceMs()), Paths: wire.Strings(s.GetPaths()),
	}
}

func (r UndoRequest) proto() *pluginv1.UndoRequest {
	return &pluginv1.UndoRequest{
		Call: r.Call.proto(), Selection: r.Selection.proto(),
		DryRun: r.DryRun, Force: r.Force, Uncertain: r.Uncertain, Diffs: r.Diffs,
	}
}

func undoRequestFromProto(r *pluginv1.UndoRequest) UndoRequest {
	return UndoRequest{
		Call: historyCallFromProto(r.GetCall()), Selection: selectionFromProto(r.GetSelection()),
		DryRun: r.GetDryRun(), Force: r.GetForce(), Uncertain: r.GetUncertain(), Diffs: r.GetDiffs(),
	}
}

func (r UndoResult) proto() *pluginv1.UndoResponse {
	return &pluginv1.UndoResponse{
		Conflicts: convertAll(r.Conflicts, PathReason.proto),
		Skipped:   convertAll(r.Skipped, PathReason.proto),
		CallIds:   convertAll(r.CallIDs, wire.Text),
		Workspace: []byte(r.Workspace),
		Steps: convertAll(r.Steps, func(s UndoStep) *pluginv1.UndoStep {
			return &pluginv1.UndoStep{
				Path: []byte(s.Path), Kind: wire.Text(string(s.Kind)), Folder: s.Folder, Agent: wire.Text(s.Agent), Diff: []byte(s.Diff),
			}
		}),
	}
}

func undoResultFromProto(r *pluginv1.UndoResponse) UndoResult {
	return UndoResult{
		Conflicts: convertAll(r.GetConflicts(), pathReasonFromProto),
		Skipped:   convertAll(r.GetSkipped(), pathReasonFromProto),
		CallIDs:   r.GetCallIds(),
		Workspace: string(r.GetWorkspace()),
		Steps: convertAll(r.GetSteps(), func(s *pluginv1.UndoStep) UndoStep {
			return UndoStep{
				Path: string(s.GetPath()), Kind: ChangeKind(s.GetKind()), Folder: s.GetFolder(), Agent: s.GetAgent(), Diff: string(s.GetDiff()),
			}
		}),
	}
}
