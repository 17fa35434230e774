package history

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/sdk"
)

// maxReported bounds the changes that End lists, of those that were kept and of
// those that were not.
const maxReported = 1000

// End implements [sdk.History].
func (h *history) End(ctx context.Context, request sdk.HistoryCall) (sdk.CallChanges, error) {
	defer h.owner.remove(request.ID)
	w := h.owner.workspaceOf(request.ID)
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
	}
	var changes []sdk.FileChange
	var ended *call
	var pruneDue bool
	err := h.updateAsIs(ctx, func(t *txn) error {
		ended = t.findOpen(request)
		if ended == nil {
			return sdk.Errorf(sdk.CodeNotFound, "the history lost track of the call while it ran")
		}
		if len(ended.paths) > 0 {
			// A patch whose plugin was killed must not be observed half done.
			changeset.Recover(ctx, h.lockDir())
		}
		// If this process has taken the place of one that died, the call ran on meanwhile.
		ranOn := ended.abandoned && !ended.background
		if err := t.end(ended, w); err != nil {
			return err
		}
		if ranOn || ended.clientCallID != "" {
			t.Exec(`UPDATE changes SET uncertain = 0 WHERE call = ?`, ended.seq)
		}
		changes = listByCall(t.changesOf(ended.seq), nil)
		pruneDue = t.pruneDue()
		return nil
	})
	if err != nil {
		w.distrust()
		return sdk.CallChanges{}, err
	}
	if pruneDue {
		h.pruneAfter(ctx, ended)
	}
	return summarize(changes), nil
}

func (t *txn) findOpen(request sdk.HistoryCall) *call {
	for _, c := range slices.Backward(t.open) {
		byClient := request.ClientCallID != "" && c.clientCallID == request.ClientCallID && c.session.ID == request.Session.ID
		if c.running && (c.id == request.ID || byClient) {
			return c
		}
	}
	return nil
}

func summarize(changes []sdk.FileChange) sdk.CallChanges {
	summary := sdk.CallChanges{Total: len(changes)}
	listed := map[bool]int{}
	for _, change := range changes {
		wasKept := change.NotKept == ""
		if listed[wasKept] < maxReported {
			listed[wasKept]++
			summary.Changes = append(summary.Changes, change)
		}
	}
	return summary
}

// end finds what a call changed, and closes it. W may be nil.
func (t *txn) end(c *call, w *workspace) error {
	t.ending = c.id
	defer func() { t.ending = "" }()
	if err := t.observeCall(c, w); err != nil {
		return err
	}
	t.closeCall(c)
	return t.Err()
}

// observeCall observes all that a running call could have changed.
func (t *txn) observeCall(c *call, w *workspace) error {
	if c.unseen {
		if w == nil {
			w = &workspace{root: c.session.Workspace}
		}
		if err := t.observeUnseen(w, c); err != nil {
			return err
		}
	}
	return t.observeDeclared(c)
}

// observeUnseen observes a workspace once, for calls that could have changed any of it.
func (t *txn) observeUnseen(w *workspace, calls ...*call) error {
	err := t.observeWorkspace(w, false)
	large, ok := errors.AsType[*tooLargeError](err)
	if !ok {
		return err
	}
	for _, c := range calls {
		t.note(c, w.root, large.Error())
	}
	return nil
}

// observeDeclared observes the writes of a running call's plan.
func (t *txn) observeDeclared(c *call) error {
	planned := c.scope
	planned.trees = maps.Clone(c.trees)
	for path := range c.trees {
		err := t.h.checkTreeSize(path)
		if err == nil {
			continue
		}
		delete(planned.trees, path)
		if root := c.session.Workspace; !c.unseen || !t.follows(root, path) || t.isSkipped(root, path) {
			t.note(c, path, err.Error())
		}
	}
	return t.observePlanned(planned)
}

// closeCall forgets a call that changed nothing.
func (t *txn) closeCall(c *call) {
	t.Exec(`DELETE FROM open_calls WHERE call = ?`, c.seq)
	t.Exec(`DELETE FROM calls WHERE seq = ?1 AND NOT EXISTS (SELECT 1 FROM changes WHERE call = ?1)`, c.seq)
	t.open = slices.DeleteFunc(t.open, func(other *call) bool { return other.seq == c.seq })
}

// orphan observes what a call has surely changed, and leaves it open.
func (t *txn) orphan(c *call) error {
	// A fault in observing shows again when the call is ended.
	_ = t.observeCall(c, nil)
	t.Exec(`UPDATE open_calls SET orphaned = ? WHERE call = ?`, time.Now().UnixNano(), c.seq)
	t.loadOpenCalls()
	if err := t.ctx.Err(); err != nil {
		return err
	}
	return t.Commit()
}

// endAbandoned ends the calls whose process has died, and those that a client
// never carried out.
func (t *txn) endAbandoned() error {
	for {
		i := slices.IndexFunc(t.open, t.isOverdue)
		if i < 0 {
			return t.Err()
		}
		var err error
		switch c := t.open[i]; {
		case !c.running || c.clientCallID != "":
			t.closeCall(c)
		case c.owner != t.h.owner.id && c.orphaned.IsZero():
			err = t.orphan(c)
		default:
			err = t.endUnasked(c)
		}
		if err != nil {
			return err
		}
	}
}

func (t *txn) endUnasked(c *call) error {
	err := t.end(c, nil)
	if err != nil && (t.Err() != nil || t.ctx.Err() != nil) {
		return err
	}
	if err != nil {
		// A fault in that call's workspace must not stop the calls in all others.
		t.note(c, c.session.Workspace, err.Error())
		t.closeCall(c)
	}
	// What was found stands, even if the rest of this turn fails.
	return t.Commit()
}
