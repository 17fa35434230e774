package history

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// maxUndoDiffs bounds the diffs of an undo together. Later steps have none.
const maxUndoDiffs = 32 << 20

// Undo implements [sdk.History].
func (h *history) Undo(ctx context.Context, request sdk.UndoRequest) (result sdk.UndoResult, err error) {
	defer h.owner.remove(request.Call.ID)
	err = h.update(ctx, func(t *txn) error {
		if err := t.catchUp(request.Selection); err != nil {
			return err
		}
		p, err := t.planUndo(request, false)
		if err != nil {
			return err
		}
		result, err = t.describePlan(p, request.Diffs)
		if err != nil {
			return err
		}
		if request.DryRun || len(result.Conflicts) > 0 {
			return nil
		}
		if len(p.steps) == 0 && len(p.moves) == 0 {
			t.markUndone(p.settled, 0)
			return nil
		}
		return t.undoAsCall(p, request.Call)
	})
	return result, err
}

// undoAsCall carries out a plan as a call of its own, which can be undone in turn.
func (t *txn) undoAsCall(p *undoPlan, request sdk.HistoryCall) error {
	// That agent's rules say who may see the content, in the undo as in what it undoes.
	request.Session.Agent, request.Session.Workspace = p.agent, p.result.Workspace
	s := scope{paths: newPathSet(slices.Collect(maps.Keys(p.allSteps())))}
	s.findParents()
	c, err := t.begin(request, s, nil)
	if err != nil {
		return err
	}
	if err := t.apply(p, c); err != nil {
		return err
	}
	return t.end(c, nil)
}

// apply carries out a plan, for an open call that covers its paths.
func (t *txn) apply(p *undoPlan, c *call) error {
	t.Exec(`UPDATE calls SET is_undo = 1 WHERE seq = ?`, c.seq)
	// If this process is killed from here on, the next one finds the call open.
	if err := t.Commit(); err != nil {
		return err
	}
	t.loadOpenCalls()

	// A restored file is parted from its other hard links, which may be anywhere.
	set := changeset.Set{Strategy: rewrite.Replace, LockDir: t.h.lockDir()}
	for path, step := range p.steps {
		s, err := t.stepFor(path, step)
		if err != nil {
			return err
		}
		set.Steps = append(set.Steps, s)
	}
	err := set.Apply(t.ctx)
	switch {
	case errors.Is(err, rewrite.ErrDamaged):
		return sdk.Errorf(sdk.CodeUnavailable, "%v; the next use of the history finishes the undo", err)
	case errors.Is(err, rewrite.ErrChanged):
		return sdk.Errorf(sdk.CodeConflict, "%v; nothing was undone, so try again", err)
	case err != nil:
		return sdk.Errorf(sdk.CodeUnavailable, "%v; nothing was undone", err)
	}
	// The files have been put back, so this is finished even if the caller has gone.
	t.ctx = context.WithoutCancel(t.ctx)
	// The undo's own changes are entered first. Were it killed before its end, another
	// call could get them, and to undo that call would bring back what was undone.
	if err := t.observeDeclared(c); err != nil {
		return err
	}
	t.markUndone(p.settled, c.seq)
	if err := t.Commit(); err != nil {
		return err
	}
	if err := t.moveRepositories(p, c.seq); err != nil {
		return err
	}
	return t.Commit()
}

func (t *txn) stepFor(path string, step *undoStep) (changeset.Step, error) {
	was := step.was
	s := changeset.Step{Path: path, Seen: step.seen, Mode: new(was.mode & changeset.Permissions)}
	switch {
	case !was.exists:
		s.Action = changeset.Remove
	case was.isFolder():
		s.Action = changeset.MakeFolder
	case was.isLink():
		target, err := loadVersion(t.Tx, was)
		s.Action, s.Target = changeset.MakeLink, target.text
		return s, err
	case step.now.isFile() && step.now.sameContent(was):
		s.Action = changeset.SetMode
	default:
		s.Action = changeset.WriteFile
		s.Content = func(w io.Writer) error { return t.Copy(w, was.content) }
	}
	return s, nil
}

// markUndone notes that an undo, or with 0 someone else, has put changes back.
func (t *txn) markUndone(changes []change, by int64) {
	slices.SortFunc(changes, func(a, b change) int { return int(b.seq - a.seq) })
	for _, c := range changes {
		t.Exec(`UPDATE changes SET undone = 1, undone_by = ? WHERE seq = ?`, by, c.seq)
		if c.call.isUndo {
			t.setUndoneBy(c.call.seq, c.path, false)
		}
	}
}

// setUndoneBy is for when an undo has itself been undone, or redone. What it
// undid is then in force again, or not; and if that was an undo, so on back.
func (t *txn) setUndoneBy(undo int64, path string, undone bool) {
	calls := map[int64]bool{}
	var seq int64
	t.Each([]any{&seq}, func() { calls[seq] = true },
		`UPDATE changes SET undone = ? WHERE undone_by = ? AND path = ? RETURNING call`, undone, undo, path)
	for earlier := range calls {
		t.setUndoneBy(earlier, path, !undone)
	}
}

// describePlan returns the result of a plan, with the steps that are worth listing.
func (t *txn) describePlan(p *undoPlan, diffs bool) (sdk.UndoResult, error) {
	var changes []*netChange
	steps := p.allSteps()
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		changes = append(changes, &netChange{path: path, before: steps[path].now, after: steps[path].was})
	}
	result := p.result
	room := maxUndoDiffs
	for _, n := range worthListing(changes, nil) {
		step := sdk.UndoStep{Path: n.path, Kind: kindOf(n.before, n.after), Folder: isFolderChange(n.before, n.after), Agent: steps[n.path].agent}
		if diffs && room > 0 && n.whyNotKept() == "" {
			was, err := loadVersion(t.Tx, n.after)
			if err != nil {
				return result, sdk.Errorf(sdk.CodeUnavailable, "%s: %v", n.path, err)
			}
			step.Diff = gitDiff(relative(n.path, result.Workspace), currentVersion(n.path, n.before), was, maxDiff)
			room -= len(step.Diff)
		}
		result.Steps = append(result.Steps, step)
	}
	return result, nil
}

// currentVersion reads a path from the disk. What cannot be read shows as empty.
func currentVersion(path string, s state) version {
	var text strings.Builder
	_, _ = s.readAt(path, state{}, func(r io.Reader) (store.Content, error) {
		_, err := io.Copy(&text, r)
		return "", err
	})
	return version{s, text.String()}
}
