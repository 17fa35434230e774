package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

const undoCallName = "undo_call"

// maxListed bounds the paths in a result or a message for a model.
const maxListed = 50

type undoCallInput struct {
	CallID string `json:"call_id" jsonschema:"From that call's result, or last"`

	// judged are the paths that the plan showed.
	judged pathSet
}

type undoCallResult struct {
	// Restored counts the paths. The host lists them as changed_files.
	Restored int `json:"restored"`
	// Skipped names what was left as it is, and says why.
	Skipped []string `json:"skipped,omitempty"`
}

func (r undoCallResult) Text() string {
	text := fmt.Sprintf("Paths put back: %d.\n", r.Restored)
	if len(r.Skipped) > 0 {
		text += "Left as they are:\n" + strings.Join(r.Skipped, "\n") + "\n"
	}
	return text
}

// undoCallTool never shows content, so it cannot reveal a file that a read rule denies.
func (h *history) undoCallTool() sdk.Tool[undoCallInput, undoCallResult] {
	return sdk.Tool[undoCallInput, undoCallResult]{
		Name:        undoCallName,
		Title:       "Undo a call",
		Description: "Put back the files that one of your earlier calls changed, a command included. If one has changed since, nothing is done.",
		Capability:  "file_write",
		Plan:        h.planUndoCall,
		Run:         h.runUndoCall,
	}
}

// planOwn plans the undo of a call, if that is the caller's. An operator's undo is not.
func (t *txn) planOwn(call *sdk.Call, id string) (*undoPlan, error) {
	if !t.Get([]any{new(int)}, `SELECT 1 FROM calls WHERE id = ? AND agent = ? AND workspace = ? AND (NOT is_undo OR tool = ?)`,
		id, call.Session.Agent, resolve(call.Session.Workspace), undoCallName) {
		return nil, sdk.Errorf(sdk.CodeNotFound, "The history has no call %q of yours. Use the call_id of a result that has changed_files.", plaintext.Clip(id, 80))
	}
	return t.planUndo(sdk.UndoRequest{Selection: sdk.Selection{CallID: id}}, true)
}

func (h *history) planUndoCall(ctx context.Context, call *sdk.Call, in *undoCallInput) (sdk.Plan, error) {
	plan := sdk.Plan{NoEffect: true}
	err := h.update(ctx, func(t *txn) error {
		// It is settled here, so that the call that is undone is the one that was judged.
		if in.CallID == sdk.Last {
			in.CallID = t.lastCall(resolve(call.Session.Workspace), call.Session.ID, nil)
			if in.CallID == "" {
				return sdk.Errorf(sdk.CodeNotFound, "No call of this session has changes that are not undone. For an earlier session's call, give its call_id.")
			}
		}
		p, err := t.planOwn(call, in.CallID)
		if err != nil {
			return err
		}
		in.judged = newPathSet(slices.Collect(maps.Keys(p.steps)))
		for _, path := range in.judged.sorted() {
			// The host resolves the paths of a returning folder through the link that is in its place.
			tree := p.steps[path].was.isFolder() && p.steps[path].now.isLink()
			plan.Effects = append(plan.Effects, sdk.Effect{Kind: sdk.KindWrite, Path: path, NoFollow: true, Tree: tree})
		}
		if !call.WantPreview {
			return nil
		}
		result, err := t.describePlan(p, false)
		plan.Preview.Title = "undo the call " + in.CallID
		for _, step := range result.Steps {
			plan.Preview.Body += fmt.Sprintf("%s: %s\n", step.Kind, plaintext.Line(relative(step.Path, result.Workspace)))
		}
		return err
	})
	return plan, asUnavailable(err)
}

func (h *history) runUndoCall(ctx context.Context, call *sdk.Call, in *undoCallInput) (out undoCallResult, err error) {
	err = h.update(ctx, func(t *txn) error {
		p, err := t.planOwn(call, in.CallID)
		if err != nil {
			return err
		}
		result, err := t.describePlan(p, false)
		if err != nil {
			return err
		}
		if len(result.Conflicts) > 0 {
			conflicts := strings.Join(listReasons(result.Conflicts, result.Workspace), "\n")
			return sdk.Errorf(sdk.CodeConflict, "Nothing was undone. Undo your later calls first, or edit the files yourself.\n%s", conflicts)
		}
		out = undoCallResult{Restored: len(result.Steps), Skipped: listReasons(result.Skipped, result.Workspace)}
		if len(p.steps) == 0 {
			return nil
		}
		// The host has begun this call with the paths of its plan, and will end it.
		own := t.findOpen(sdk.HistoryCall{ID: call.ID})
		if own == nil {
			return sdk.Errorf(sdk.CodeUnavailable, "Nothing was undone, because this plugin does not keep the host's history.")
		}
		for path := range p.steps {
			if !in.judged[path] || !own.paths[path] && !own.trees.contains(path) {
				return sdk.Errorf(sdk.CodeConflict, "Nothing was undone: %q has just changed, or a link is in its way.", relative(path, result.Workspace))
			}
		}
		return t.apply(p, own)
	})
	return out, asUnavailable(err)
}

// asUnavailable gives a code to a failure of the store, as on a full disk.
func asUnavailable(err error) error {
	if _, hasCode := errors.AsType[*sdk.Error](err); err == nil || hasCode {
		return err
	}
	return sdk.Errorf(sdk.CodeUnavailable, "The history cannot be used: %v. Tell the operator.", err)
}

func listReasons(reasons []sdk.PathReason, root string) []string {
	var lines []string
	for _, r := range reasons[:min(len(reasons), maxListed)] {
		lines = append(lines, plaintext.Line(relative(r.Path, root))+": "+r.Reason)
	}
	if len(reasons) > maxListed {
		lines = append(lines, fmt.Sprintf("and %d more", len(reasons)-maxListed))
	}
	return lines
}
