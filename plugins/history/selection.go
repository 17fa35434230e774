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
		if err := t.catchUp(); err != nil {
			return err
		}
		changes, err = t.selectChanges(selection)
		return err
	})
	return changes, err
}

// selectChanges returns the changes of the selected calls, whatever their paths.
func (t *txn) selectChanges(selection sdk.Selection) ([]change, error) {
	root := t.workspaceAround(resolve(selection.Workspace))
	callID, sessionID := selection.CallID, selection.SessionID
	if isID(callID) || isID(sessionID) {
		root = ""
	}
	if sessionID == sdk.Last && !t.Get([]any{&sessionID}, `SELECT session FROM calls WHERE ?1 IN ('', workspace) AND NOT is_undo
			AND EXISTS (SELECT 1 FROM changes WHERE call = calls.seq) ORDER BY seq DESC LIMIT 1`, root) {
		return nil, sdk.Errorf(sdk.CodeNotFound, "no session has changed anything in this workspace")
	}
	if callID == sdk.Last {
		callID = t.lastCall(root, sessionID, newPathSet(selection.Paths))
		if callID == "" {
			return nil, sdk.Errorf(sdk.CodeNotFound, "no call in this workspace has changes that are not undone")
		}
	}

	var since int64
	if !selection.Since.IsZero() {
		since = selection.Since.UnixNano()
	}
	const others = `?1 IN ('', workspace) AND ?2 IN ('', session) AND started >= ?3`
	if callID == "" {
		return t.changesWhere(others, root, sessionID, since), t.Err()
	}
	return t.changesWhere(others+` AND id = ?4`, root, sessionID, since, callID), t.Err()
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
