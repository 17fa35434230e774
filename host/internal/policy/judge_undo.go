package policy

import (
	"context"
	"fmt"
	"os"

	"github.com/errand/errand/sdk"
)

// History is what a judge needs to know of the history that is kept for undo.
type History struct {
	// MaxFileBytes is the size of the largest file that is kept. Zero is no limit.
	MaxFileBytes int64
	// Unkept returns what undo could not bring back after the writes. It is nil while history is off.
	Unkept func(context.Context, []sdk.PlannedWrite) ([]sdk.PathReason, error)
}

// whyNotUndoable says why undo might not bring back what the call destroys, or
// returns "". A plan does not tell which program writes which path, so all count.
func (ev *evaluation) whyNotUndoable() string {
	if ev.notUndoable == nil {
		why := ev.askHistory()
		ev.notUndoable = &why
	}
	return *ev.notUndoable
}

func (ev *evaluation) askHistory() string {
	history := ev.roots.caller.History
	if history.Unkept == nil {
		return "history is off"
	}
	var writes []sdk.PlannedWrite
	for _, e := range ev.effects {
		if e.Kind == sdk.KindUnanalyzed {
			return "not all of its files are known before it runs"
		}
		if e.Kind != sdk.KindWrite {
			continue
		}
		f, err := ev.resolve(e.Path, e.NoFollow)
		if err != nil {
			continue // the write's own judgment deals with that
		}
		// A possible write of a folder, as by `git restore .`, leaves its ignored folders alone.
		if !e.Possible || !f.Dir {
			writes = append(writes, sdk.PlannedWrite{Path: f.Target, Tree: e.Tree})
		}
	}
	if len(writes) == 0 {
		return ""
	}
	unkept, err := history.Unkept(ev.ctx, writes)
	if err != nil {
		return "history does not answer"
	}
	if len(unkept) > 0 {
		return fmt.Sprintf("undo could not bring back %s (%s)", quote(unkept[0].Path), unkept[0].Reason)
	}
	return ""
}

// tooLargeToUndo returns the judgment of an `unless_undoable` rule on a write,
// if the file is larger than history keeps.
func (ev *evaluation) tooLargeToUndo(f file) (Judgment, bool) {
	limit := ev.roots.caller.History.MaxFileBytes
	if limit == 0 || f.Dir || len(ev.largeWrites.restricting.all) == 0 {
		return Judgment{}, false
	}
	info, err := os.Lstat(f.Target)
	if err != nil || info.Size() <= limit {
		return Judgment{}, false
	}
	r := ev.largeWrites.restrictions().find(f.names)
	if r == nil {
		return Judgment{}, false
	}
	judgment := r.judgment()
	judgment.Why += ", because the file is too large for history"
	return judgment, true
}
