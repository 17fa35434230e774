package history

import (
	"context"
	"math"
	"path/filepath"
	"slices"

	"github.com/errand/errand/sdk"
)

func newPathSet(paths []string) pathSet {
	set := pathSet{}
	for _, path := range paths {
		set[filepath.Clean(path)] = true
	}
	return set
}

// selectNow is selectChanges in a turn of its own, with what running calls have
// changed so far.
func (h *history) selectNow(ctx context.Context, selection sdk.Selection) (changes []change, err error) {
	err = h.update(ctx, func(t *txn) error {
		if err := t.catchUp(selection); err != nil {
			return err
		}
		f, err := t.newFilter(selection)
		if err != nil {
			return err
		}
		changes, err = t.selectChanges(f)
		return err
	})
	return changes, err
}

// filter is a selection of calls with "last" looked up. An empty field matches all.
type filter struct {
	root, sessionID, callID string
	since                   int64
}

// matchesFilter is the condition for all of a filter but its call.
const matchesFilter = `?1 IN ('', workspace) AND ?2 IN ('', session) AND started >= ?3`

func (t *txn) newFilter(selection sdk.Selection) (filter, error) {
	f := filter{root: t.selectedRoot(selection), sessionID: selection.SessionID, callID: selection.CallID}
	if f.sessionID == sdk.Last && !t.Get([]any{&f.sessionID}, `SELECT session FROM calls WHERE ?1 IN ('', workspace) AND NOT is_undo
			AND EXISTS (SELECT 1 FROM changes WHERE call = calls.seq) ORDER BY seq DESC LIMIT 1`, f.root) {
		return f, sdk.Errorf(sdk.CodeNotFound, "no session has changed anything in this workspace")
	}
	if f.callID == sdk.Last {
		f.callID = t.lastCall(f.root, f.sessionID, newPathSet(selection.Paths))
		if f.callID == "" {
			return f, sdk.Errorf(sdk.CodeNotFound, "no call in this workspace has changes that are not undone")
		}
	}
	if !selection.Since.IsZero() {
		f.since = selection.Since.UnixNano()
	}
	return f, t.Err()
}

// selectedRoot returns the workspace that a selection is confined to, or "".
func (t *txn) selectedRoot(selection sdk.Selection) string {
	if isID(selection.CallID) || isID(selection.SessionID) {
		return ""
	}
	return t.workspaceAround(resolve(selection.Workspace))
}

// selectChanges returns the changes of the selected calls, whatever their paths.
func (t *txn) selectChanges(f filter) ([]change, error) {
	if f.callID == "" {
		return t.changesWhere(matchesFilter, f.root, f.sessionID, f.since), t.Err()
	}
	return t.changesWhere(matchesFilter+` AND id = ?4`, f.root, f.sessionID, f.since, f.callID), t.Err()
}

// partlyPruned reports whether the filter would match calls that have been pruned.
func (t *txn) partlyPruned(f filter) bool {
	return f.callID == "" && t.Get([]any{new(int)}, `SELECT 1 FROM pruned WHERE `+matchesFilter+` LIMIT 1`, f.root, f.sessionID, f.since)
}

func isID(id string) bool { return id != "" && id != sdk.Last }

// workspaceAround returns the nearest workspace with changes that holds dir, or else dir.
func (t *txn) workspaceAround(dir string) string {
	if dir == "" {
		return ""
	}
	known := pathSet{}
	var root string
	t.Each([]any{&root}, func() { known[root] = true }, `SELECT DISTINCT workspace FROM calls`)
	for root := dir; root != filepath.Dir(root); root = filepath.Dir(root) {
		if known[root] {
			return root
		}
		// A session in the home folder is not one of each project below it.
		if isFolder(filepath.Join(root, ".git")) {
			break
		}
	}
	return dir
}

// lastCall returns the ID of the newest call that is no undo and has something
// left to undo, or "".
func (t *txn) lastCall(root, sessionID string, paths pathSet) string {
	seq, id := int64(math.MaxInt64), ""
	for t.Get([]any{&seq, &id}, `SELECT seq, id FROM calls WHERE seq < ?3 AND NOT is_undo
			AND ?1 IN ('', workspace) AND ?2 IN ('', session) ORDER BY seq DESC LIMIT 1`, root, sessionID, seq) {
		if hasSomethingToUndo(worthListing(net(t.changesOf(seq)), paths)) {
			return id
		}
	}
	return ""
}

// hasSomethingToUndo is true also of a call that destroyed only what was not
// kept, so that undo says so and does not take an earlier call in its place.
func hasSomethingToUndo(changes []*netChange) bool {
	partlyUndone := slices.ContainsFunc(changes, func(n *netChange) bool { return n.describe().Undone })
	return slices.ContainsFunc(changes, func(n *netChange) bool {
		change := n.describe()
		if change.Undone || change.Uncertain {
			return false
		}
		return change.NotKept == "" || !partlyUndone && change.Kind != sdk.ChangeCreated
	})
}
