package history

import (
	"maps"
	"slices"

	"github.com/errand/errand/sdk"
)

// catchUp finds what the running calls that a selection may pick have changed so far.
func (t *txn) catchUp(selection sdk.Selection) error {
	calls := t.runningCalls(selection)
	unseen := map[string][]*call{}
	for _, c := range calls {
		if c.unseen {
			unseen[c.session.Workspace] = append(unseen[c.session.Workspace], c)
		}
	}
	for _, root := range slices.Sorted(maps.Keys(unseen)) {
		if err := t.catchUpWorkspace(root, unseen[root]); err != nil {
			return err
		}
	}
	for _, c := range calls {
		if err := t.observeDeclared(c); err != nil {
			return err
		}
	}
	return nil
}

// runningCalls returns the running calls that a selection may pick.
func (t *txn) runningCalls(selection sdk.Selection) []*call {
	if len(t.open) == 0 {
		return nil
	}
	root := t.selectedRoot(selection)
	return slices.DeleteFunc(slices.Clone(t.open), func(c *call) bool {
		otherWorkspace := root != "" && c.session.Workspace != root
		otherSession := isID(selection.SessionID) && c.session.ID != selection.SessionID
		otherCall := isID(selection.CallID) && c.id != selection.CallID
		return !c.running || otherWorkspace || otherSession || otherCall
	})
}

// catchUpWorkspace uses this process's watcher if it has one. It scans rather than
// wait for the watcher, whose holder may be waiting for this turn.
func (t *txn) catchUpWorkspace(root string, calls []*call) error {
	w := t.h.watched(root)
	if w == nil || !w.mu.TryLock() {
		return t.observeUnseen(&workspace{root: root}, calls...)
	}
	defer w.mu.Unlock()
	err := t.observeUnseen(w, calls...)
	if err == nil {
		err = t.Commit() // the watcher does not tell of these changes again
	}
	if err != nil {
		w.distrust()
	}
	return err
}
