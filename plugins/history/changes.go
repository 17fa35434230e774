package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/errand/errand/sdk"
)

// pastCall is a call that has changes.
type pastCall struct {
	seq     int64
	id      string
	session sdk.Session
	tool    string
	started time.Time
	isUndo  bool
}

// change is a row of the table of changes. A call has several for one path if
// the path was observed while it ran.
type change struct {
	seq           int64
	call          *pastCall
	path          string
	before, after state
	// note, if set, says why the call was not followed at or below path.
	note              string
	uncertain, undone bool
	undoneBy          int64
	// movedIn says that the file came from a place that is not kept.
	movedIn bool
}

// changesOf returns the changes of one call.
func (t *txn) changesOf(seq int64) []change { return t.changesWhere(`calls.seq = ?`, seq) }

// changesWhere returns the changes of the calls that meet a condition, oldest first.
func (t *txn) changesWhere(condition string, args ...any) []change {
	var changes []change
	calls := map[int64]*pastCall{}
	var c change
	var p pastCall
	var started int64
	t.Each([]any{
		&p.seq, &p.id, &p.session.ID, &p.session.Agent, &p.session.Workspace, &p.tool, &started, &p.isUndo,
		&c.seq, &c.path, &c.before, &c.after, &c.note, &c.uncertain, &c.movedIn, &c.undone, &c.undoneBy,
	}, func() {
		if calls[p.seq] == nil {
			p.started = time.Unix(0, started)
			calls[p.seq] = new(p)
		}
		c.call = calls[p.seq]
		changes = append(changes, c)
	}, `SELECT calls.seq, id, session, agent, workspace, tool, started, is_undo,
			changes.seq, path, before, after, note, uncertain, moved_in, undone, coalesce(undone_by, 0)
		FROM calls CROSS JOIN changes ON call = calls.seq WHERE `+condition, args...)
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.seq, b.seq) })
	return changes
}

// netChange is the changes of one path, as one.
type netChange struct {
	path          string
	before, after state
	note          string
	// interleaved says that someone else changed the path between two of them.
	interleaved bool
	parts       []change
}

// net returns the net change of each path, in the order of the paths. A note
// comes after the change of the same path.
func net(changes []change) []*netChange {
	type key struct {
		path   string
		isNote bool
	}
	byPath := map[key]*netChange{}
	for _, c := range changes {
		k := key{c.path, c.note != ""}
		n := byPath[k]
		if n == nil {
			n = &netChange{path: c.path, before: c.before, after: c.before}
			byPath[k] = n
		}
		n.interleaved = n.interleaved || !n.after.same(c.before)
		n.after, n.note = c.after, c.note
		n.parts = append(n.parts, c)
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *netChange) int {
		return cmp.Or(cmp.Compare(a.path, b.path), cmp.Compare(a.note, b.note))
	})
}

func (n *netChange) isNothing() bool { return n.note == "" && n.before.same(n.after) }

// whyNotKept says why the change cannot be undone, or is empty.
func (n *netChange) whyNotKept() string {
	return cmp.Or(n.note, n.before.notKept.String(), n.after.notKept.String())
}

func kindOf(before, after state) sdk.ChangeKind {
	switch {
	case !before.exists:
		return sdk.ChangeCreated
	case !after.exists:
		return sdk.ChangeDeleted
	}
	return sdk.ChangeModified
}

func (n *netChange) describe() sdk.FileChange {
	c := n.parts[len(n.parts)-1].call
	described := sdk.FileChange{
		CallID: c.id, Session: c.session, Tool: c.tool, Time: c.started, Undo: c.isUndo,
		Path: n.path, Kind: kindOf(n.before, n.after), Folder: isFolderChange(n.before, n.after), NotKept: n.whyNotKept(),
		Uncertain: slices.ContainsFunc(n.parts, func(c change) bool { return c.uncertain }),
		Undone:    !slices.ContainsFunc(n.parts, func(c change) bool { return !c.undone }),
	}
	if n.note != "" {
		described.Kind = sdk.ChangeUnknown
	}
	return described
}

// worthListing leaves out what came to nothing, and a folder that came or went
// with something that is listed. Paths, unless empty, narrow it further.
func worthListing(changes []*netChange, paths pathSet) []*netChange {
	changes = slices.DeleteFunc(changes, func(n *netChange) bool {
		return n.isNothing() || len(paths) > 0 && !paths.contains(n.path) && n.note == ""
	})
	parents, named := pathSet{}, pathSet{}
	for _, n := range changes {
		parents.addParents(n.path)
		if n.note == "" && n.whyNotKept() != "" {
			named[n.path] = true
		}
	}
	return slices.DeleteFunc(changes, func(n *netChange) bool {
		if n.note != "" {
			return named[n.path]
		}
		implied := isFolderChange(n.before, n.after) && n.before.exists != n.after.exists && parents[n.path]
		return implied && n.whyNotKept() == ""
	})
}

// listByCall returns what each call changed, the oldest call first.
func listByCall(changes []change, paths pathSet) []sdk.FileChange {
	byCall := map[int64][]change{}
	for _, c := range changes {
		byCall[c.call.seq] = append(byCall[c.call.seq], c)
	}
	var listed []sdk.FileChange
	for _, seq := range slices.Sorted(maps.Keys(byCall)) {
		for _, n := range worthListing(net(byCall[seq]), paths) {
			listed = append(listed, n.describe())
		}
	}
	return listed
}

// Changes implements [sdk.History].
func (h *history) Changes(ctx context.Context, selection sdk.Selection) ([]sdk.FileChange, error) {
	changes, err := h.selectNow(ctx, selection)
	return listByCall(changes, newPathSet(selection.Paths)), err
}

// CountChanges implements [sdk.History].
func (h *history) CountChanges(ctx context.Context) (map[string]int64, error) {
	counts := map[string]int64{}
	var session string
	var files int64
	err := h.update(ctx, func(t *txn) error {
		t.Each([]any{&session, &files}, func() { counts[session] = files },
			`SELECT session, count(DISTINCT path) FROM calls JOIN changes ON call = calls.seq WHERE NOT folder GROUP BY session`)
		return nil
	})
	return counts, err
}
