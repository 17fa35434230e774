package sdk

import (
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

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

func historyCallFromProto(c *pluginv1.HistoryCall) HistoryCall {
	return HistoryCall{
		ID: c.GetId(), Session: sessionFromProto(c.GetSession()), Tool: c.GetTool(),
		Unseen: c.GetUnseen(), Background: c.GetBackground(), ClientCallID: c.GetClientCallId(), HostLock: string(c.GetHostLock()),
		Writes: wire.Map(c.GetWrites(), func(w *pluginv1.PlannedWrite) PlannedWrite {
			return PlannedWrite{Path: string(w.GetPath()), Tree: w.GetTree()}
		}),
	}
}

func (c FileChange) proto() *pluginv1.FileChange {
	return &pluginv1.FileChange{
		CallId: wire.Text(c.CallID), Session: c.Session.proto(), Tool: wire.Text(c.Tool), TimeMs: wire.Millis(c.Time),
		Path: []byte(c.Path), Kind: wire.Text(string(c.Kind)), Folder: c.Folder,
		NotKept: wire.Text(c.NotKept), Uncertain: c.Uncertain, Undone: c.Undone, Undo: c.Undo,
	}
}

func (p PathReason) proto() *pluginv1.PathReason {
	return &pluginv1.PathReason{Path: []byte(p.Path), Reason: wire.Text(p.Reason)}
}

func selectionFromProto(s *pluginv1.Selection) Selection {
	return Selection{
		Workspace: string(s.GetWorkspace()), CallID: s.GetCallId(), SessionID: s.GetSessionId(),
		Since: wire.Time(s.GetSinceMs()), Paths: wire.Strings(s.GetPaths()),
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
		Conflicts: wire.Map(r.Conflicts, PathReason.proto),
		Skipped:   wire.Map(r.Skipped, PathReason.proto),
		CallIds:   wire.Map(r.CallIDs, wire.Text),
		Workspace: []byte(r.Workspace),
		Steps: wire.Map(r.Steps, func(s UndoStep) *pluginv1.UndoStep {
			return &pluginv1.UndoStep{
				Path: []byte(s.Path), Kind: wire.Text(string(s.Kind)), Folder: s.Folder, Agent: wire.Text(s.Agent), Diff: []byte(s.Diff),
			}
		}),
	}
}
