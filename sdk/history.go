package sdk

import (
	"context"
	"time"
)

// History keeps what calls replace, and puts it back. A plugin that sets
// [Plugin.History] can be given the role with `history { plugin = "NAME" }`. Its
// limits are in [Config.History]. Paths are absolute, with links resolved.
//
// A call or a session that it does not have gives [CodeNotFound].
type History interface {
	// Begin comes before a call that may write, and returns once what the call
	// could replace is kept. An error refuses a call that has planned writes.
	Begin(ctx context.Context, call HistoryCall) error
	// End comes after that call, however it ended, and says what it changed. The
	// call is named by its ID, or else by its session and ClientCallID.
	End(ctx context.Context, call HistoryCall) (CallChanges, error)
	// Unkept returns some of what a call could replace that Begin would not keep,
	// and at least one such path if there is any. It changes nothing.
	Unkept(ctx context.Context, call HistoryCall) ([]PathReason, error)
	// Changes lists what each selected call changed, oldest first.
	Changes(ctx context.Context, selection Selection) ([]FileChange, error)
	// Diff yields the net change of each path over the selected calls.
	Diff(ctx context.Context, selection Selection, yield func(FileDiff) error) error
	// CountChanges counts the files that each session changed, by session ID.
	CountChanges(ctx context.Context) (map[string]int64, error)
	// Undo puts back what the selected calls changed, all or none.
	Undo(ctx context.Context, request UndoRequest) (UndoResult, error)
	// Prune forgets the calls from before a time and what is past the limits,
	// and returns how many bytes that freed.
	Prune(ctx context.Context, before time.Time) (int64, error)
}

// HistoryLimits bound what a [History] keeps.
type HistoryLimits struct {
	// MaxFileBytes is the size of the largest file that is kept.
	MaxFileBytes int64
	// MaxBytes is the room for everything. The oldest goes first.
	MaxBytes int64
	// Retain is how long a call is kept. It is zero for no limit.
	Retain time.Duration
}

// HistoryCall is a call that may write.
type HistoryCall struct {
	ID      string
	Session Session
	Tool    string
	// Writes are what its plan writes.
	Writes []PlannedWrite
	// Unseen says that it runs a program which may write anywhere in the workspace.
	Unseen bool
	// Background says that it leaves a program running, so End comes much later.
	Background bool
	// ClientCallID is set for a call that a client carries out itself, and is the
	// client's name for it. Its End may come from another host, or never.
	ClientCallID string
	// HostLock is a file on which the host holds an exclusive lock for as long as it
	// lives. Until then End will come, also if the plugin has been restarted meanwhile.
	HostLock string
}

// PlannedWrite is a path that a call's plan writes.
type PlannedWrite struct {
	Path string
	// Tree includes everything below Path.
	Tree bool
}

// ChangeKind is what happened to a path.
type ChangeKind string

// The kinds of change.
const (
	ChangeCreated  ChangeKind = "created"
	ChangeModified ChangeKind = "modified"
	ChangeDeleted  ChangeKind = "deleted"
	// ChangeUnknown stands for whatever a call did in a folder where it could not
	// be followed.
	ChangeUnknown ChangeKind = "unknown"
)

// FileChange is what one call did to one path. A folder that came or went is
// listed only if nothing in it is.
type FileChange struct {
	CallID  string
	Session Session
	Tool    string
	// Time is when the call began.
	Time time.Time

	Path   string
	Kind   ChangeKind
	Folder bool
	// NotKept says why the change cannot be undone. It is empty if it can.
	NotKept string
	// Uncertain says that someone else may have made the change.
	Uncertain bool
	// Undone says that the change has been undone, and Undo that it was made by an undo.
	Undone, Undo bool
}

// CallChanges is what a call changed.
type CallChanges struct {
	// Changes are the first 1,000 that were kept, and the first 1,000 that were not.
	Changes []FileChange
	// Total is how many there are in all.
	Total int
}

// FileDiff is the net change of one path.
type FileDiff struct {
	// Change names the last call that took part in it.
	Change FileChange
	// Diff is in git's format.
	Diff string
	// Total is how many paths the selection has.
	Total int
}

// PathReason is a path, and a clause about it such as "it is an ignored folder".
type PathReason struct {
	Path, Reason string
}

// Last stands for the ID of the newest call that changed something, is not
// undone and is no undo, or for that of the newest session that changed something.
const Last = "last"

// Selection picks changes. All the fields that are set must match.
type Selection struct {
	// Workspace is a folder in the workspace. It is ignored beside the ID of a
	// call or a session.
	Workspace string
	// CallID and SessionID are an ID, or [Last].
	CallID, SessionID string
	Since             time.Time
	// Paths leaves only what is at or below one of them.
	Paths []string
}

// UndoRequest asks for changes to be put back.
type UndoRequest struct {
	// Call is the undo's own ID, session and tool, under which it can be undone.
	Call      HistoryCall
	Selection Selection
	// DryRun only says what would be done.
	DryRun bool
	// Force also replaces what has changed since.
	Force bool
	// Uncertain also undoes changes that someone else may have made.
	Uncertain bool
	// Diffs gives each step a diff.
	Diffs bool
}

// UndoResult is what an undo did, or would do.
type UndoResult struct {
	Steps []UndoStep
	// Conflicts stand in the way. If there is any, nothing was done.
	Conflicts []PathReason
	// Skipped is what is left as it is.
	Skipped []PathReason
	// CallIDs are the selected calls, oldest first, and Workspace is theirs.
	CallIDs   []string
	Workspace string
}

// UndoStep is what an undo does to one path.
type UndoStep struct {
	Path   string
	Kind   ChangeKind
	Folder bool
	// Agent is whose change it undoes.
	Agent string
	// Diff is in git's format. See [UndoRequest.Diffs].
	Diff string
}
