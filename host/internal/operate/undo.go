package operate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/sdk"
)

// undoTool is the tool under which the record and the history have an operator's undo.
const undoTool = "undo"

// UndoOptions say what [Undo] puts back.
type UndoOptions struct {
	Selection sdk.Selection
	// DryRun only says what would be done.
	DryRun bool
	// Force also replaces what has changed since.
	Force bool
	// Uncertain also undoes changes that someone else may have made. Naming a call
	// by its ID does that too.
	Uncertain bool
	// Diffs gives each file a diff, and ShowDenied is as in [DiffOptions].
	Diffs, ShowDenied bool
	// Previewed, unless it is nil, is [UndoResult.Calls] of a dry run that a person
	// has agreed to. If the selection now has other calls, nothing is undone.
	Previewed []string
}

// UndoResult is what an undo did, or would do. Its paths are from the workspace,
// or absolute if they are outside.
type UndoResult struct {
	// CallID names the undo itself. It is empty unless files were changed.
	CallID string `json:"call_id,omitempty"`
	// Calls are those whose changes are undone, oldest first.
	Calls     []string   `json:"calls"`
	Workspace string     `json:"workspace"`
	Files     []UndoFile `json:"files"`
	// Conflicts stand in the way. If there is any, nothing was done.
	Conflicts []PathReason `json:"conflicts"`
	// Skipped is what is left as it is.
	Skipped []PathReason `json:"skipped"`
}

// UndoFile is what an undo does to one path.
type UndoFile struct {
	Path   string         `json:"path"`
	Change sdk.ChangeKind `json:"change"`
	Folder bool           `json:"folder,omitempty"`
	ShownDiff
}

// PathReason is a path, and a clause about it.
type PathReason struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Undo puts back what the selected calls changed, all or none. Conflicts are no
// error: see the result. An undo that changes files is recorded, and can be undone.
func Undo(ctx context.Context, host *app.Host, opts UndoOptions) (UndoResult, error) {
	if err := state.RefuseUnderHost(host.StateDir(), "undo changes"); err != nil {
		return UndoResult{}, err
	}
	selection := opts.Selection
	if selection.CallID == "" && selection.SessionID == "" && selection.Since.IsZero() {
		return UndoResult{}, sdk.Errorf(sdk.CodeInvalidArgument, "name a call, a session or a time to undo")
	}
	request := sdk.UndoRequest{
		Selection: selection, DryRun: true, Force: opts.Force, Diffs: opts.Diffs,
		Uncertain: opts.Uncertain || selection.CallID != "" && selection.CallID != sdk.Last,
	}
	planned, err := host.History().Undo(ctx, request)
	if err != nil {
		return UndoResult{}, err
	}
	if opts.DryRun || len(planned.Conflicts) > 0 {
		return describeUndo(ctx, host, planned, opts), nil
	}
	if opts.Previewed != nil && !slices.Equal(opts.Previewed, planned.CallIDs) {
		return UndoResult{}, sdk.Errorf(sdk.CodeConflict, "nothing was undone, because what there is to undo has changed since the preview")
	}

	// A call that has ended meanwhile must not take the place of the one that was last.
	if selection.CallID == sdk.Last && len(planned.CallIDs) == 1 {
		request.Selection.CallID = planned.CallIDs[0]
	}
	id := record.NewCallID()
	request.DryRun = false
	request.Call = sdk.HistoryCall{ID: id, Tool: undoTool, Session: sdk.Session{ID: id, Workspace: planned.Workspace}}
	if len(planned.Steps) == 0 {
		done, err := host.History().Undo(ctx, request) // only notes that the changes are gone
		return describeUndo(ctx, host, done, opts), err
	}
	return undoRecorded(ctx, host, request, planned, opts)
}

// undoRecorded carries out an undo between the two halves of its row.
func undoRecorded(ctx context.Context, host *app.Host, request sdk.UndoRequest, planned sdk.UndoResult, opts UndoOptions) (UndoResult, error) {
	store, err := host.Record()
	if err != nil {
		return UndoResult{}, err
	}
	call := request.Call
	input := struct {
		Calls []string  `json:"calls"`
		Paths []string  `json:"paths,omitempty"`
		Since time.Time `json:"since,omitzero"`
		Force bool      `json:"force,omitempty"`
	}{planned.CallIDs, opts.Selection.Paths, opts.Selection.Since, opts.Force}
	entry, err := store.Begin(record.Row{
		CallID: call.ID, Session: call.Session.ID, Workspace: call.Session.Workspace, Tool: call.Tool, Input: mustJSON(input),
		Summary: summarizeUndo(planned),
	})
	if err != nil {
		return UndoResult{}, fmt.Errorf("nothing was undone: %w", err)
	}

	done, err := host.History().Undo(ctx, request)
	result := describeUndo(ctx, host, done, opts)
	outcome := map[string]any{"call_id": call.ID}
	switch {
	case err != nil:
		outcome["error"] = sdk.AsError(err)
	case len(done.Conflicts) > 0:
		outcome["error"] = sdk.Error{Code: sdk.CodeConflict, Message: "a file changed just before the undo"}
	default:
		result.CallID = call.ID
		outcome["restored"] = len(done.Steps)
	}
	_ = entry.Finish(mustJSON(outcome)) // the undo has happened, and the store tries again by itself
	return result, err
}

func summarizeUndo(planned sdk.UndoResult) string {
	paths := make([]string, len(planned.Steps))
	for i, step := range planned.Steps {
		paths[i] = history.Relative(step.Path, planned.Workspace)
	}
	return "put back " + strings.Join(paths, ", ")
}

func mustJSON(plainData any) json.RawMessage {
	data, _ := json.Marshal(plainData) // plain data always encodes
	return data
}

func describeUndo(ctx context.Context, host *app.Host, r sdk.UndoResult, opts UndoOptions) UndoResult {
	reasons := func(list []sdk.PathReason) []PathReason {
		described := []PathReason{}
		for _, item := range list {
			described = append(described, PathReason{history.Relative(item.Path, r.Workspace), item.Reason})
		}
		return described
	}
	result := UndoResult{
		Calls: append([]string{}, r.CallIDs...), Workspace: r.Workspace, Files: []UndoFile{},
		Conflicts: reasons(r.Conflicts), Skipped: reasons(r.Skipped),
	}
	policies := policies{host: host}
	for _, step := range r.Steps {
		file := UndoFile{Path: history.Relative(step.Path, r.Workspace), Change: step.Kind, Folder: step.Folder}
		session := sdk.Session{Agent: step.Agent, Workspace: r.Workspace}
		file.ShownDiff = policies.show(ctx, session, step.Path, step.Diff, opts.ShowDenied)
		result.Files = append(result.Files, file)
	}
	return result
}
