package history

import (
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/errand/errand/sdk"
)

const (
	pruneInterval = time.Hour
	// forever is the time of what is in use, and so is never pruned.
	forever = math.MaxInt64
	// rowBytes is about what a row takes in the database.
	rowBytes = 200
	// prunedMemory is how long past the cutoff a session without calls is known to
	// have had some. It may still be running, and make more.
	prunedMemory = 30 * 24 * time.Hour
)

// Prune implements [sdk.History].
func (h *history) Prune(ctx context.Context, before time.Time) (freed int64, err error) {
	err = h.update(ctx, func(t *txn) error {
		size := t.ContentBytes()
		err := t.prune(before, forever)
		freed = max(0, size-t.ContentBytes())
		return err
	})
	return freed, err
}

// pruneDue reports whether it is time to prune, or the history is past its limit.
func (t *txn) pruneDue() bool {
	var prunedAt, prunedSize int64
	t.Get([]any{&prunedAt, &prunedSize}, `SELECT pruned_at, pruned_size FROM store`)
	limit := t.h.limits.Load().MaxBytes
	if prunedSize > limit {
		limit = prunedSize + limit/10 // all that was left is in use, so wait for it to grow
	}
	return t.ContentBytes() > limit || time.Since(time.Unix(0, prunedAt)) > pruneInterval
}

// pruneAfter prunes, but spares the call that has just ended.
func (h *history) pruneAfter(ctx context.Context, c *call) {
	err := h.update(ctx, func(t *txn) error { return t.prune(time.Time{}, c.started.UnixNano()) })
	if err != nil {
		sdk.Logger().Warn("the history could not be pruned", "error", err)
	}
}

// prune forgets the calls from before a time, the workspaces not used since, and
// then the oldest of both until the rest fits. It spares all from spare on.
func (t *txn) prune(before time.Time, spare int64) error {
	limits := t.h.limits.Load()
	cutoff := int64(1)
	if !before.IsZero() {
		cutoff = before.UnixNano()
	}
	if limits.Retain > 0 {
		cutoff = max(cutoff, time.Now().Add(-limits.Retain).UnixNano())
	}
	u := t.findUses()
	// A tenth is left free, so that the next call does not prune again.
	cutoff = min(spare, max(cutoff, u.oldestThatFits(t, limits.MaxBytes-limits.MaxBytes/10)))

	t.forgetCalls(cutoff)
	for root, used := range u.workspaces {
		if used < cutoff {
			t.Exec(`DELETE FROM workspaces WHERE root = ? AND (too_large = '' OR used < ?)`, root, time.Now().Add(-tooLargeFor).UnixNano())
			t.Exec(`DELETE FROM skipped WHERE root = ?`, root)
		}
	}
	for _, file := range u.files {
		if file.used < cutoff {
			t.Exec(`DELETE FROM files WHERE dir = ? AND name = ?`, file.dir, file.name)
		}
	}
	t.markPruned() // or each call that ends during a pause would prune too
	if err := t.Sweep(func(hash string) bool { return u.chunks[hash] >= cutoff }, t.pause); err != nil {
		return err
	}
	t.markPruned()
	if !slices.ContainsFunc(t.open, func(c *call) bool { return c.abandoned }) {
		t.h.owner.clearDead()
	}
	return t.Err()
}

func (t *txn) markPruned() {
	t.Exec(`UPDATE store SET pruned_at = ?, pruned_size = ?`, time.Now().UnixNano(), t.ContentBytes())
}

// forgetCalls deletes the ended calls from before a time, and notes whose they were.
func (t *txn) forgetCalls(cutoff int64) {
	const oldCalls = `SELECT seq FROM calls WHERE started < ? AND seq NOT IN (SELECT call FROM open_calls)`
	t.Exec(`DELETE FROM pruned WHERE started < ? AND session NOT IN (SELECT session FROM calls)`,
		min(cutoff, time.Now().UnixNano())-int64(prunedMemory))
	t.Exec(`INSERT INTO pruned (session, workspace, started)
		SELECT session, workspace, started FROM calls
		WHERE seq IN (`+oldCalls+`) AND NOT is_undo AND EXISTS (SELECT 1 FROM changes WHERE call = calls.seq AND NOT undone)
		ON CONFLICT DO UPDATE SET started = max(started, excluded.started)`, cutoff)
	t.Exec(`DELETE FROM changes WHERE call IN (`+oldCalls+`)`, cutoff)
	t.Exec(`DELETE FROM calls WHERE seq IN (`+oldCalls+`)`, cutoff)
}

// uses holds when each thing in the store was last needed, which is 0 for never.
type uses struct {
	chunks     map[string]int64
	workspaces map[string]int64
	files      []fileUse
	// bytes is the room that is needed by what has each time.
	bytes map[int64]int64
}

type fileUse struct {
	dir, name string
	used      int64
}

func (t *txn) findUses() *uses {
	u := &uses{chunks: map[string]int64{}, workspaces: map[string]int64{}, bytes: map[int64]int64{}}
	var root string
	var used int64
	t.Each([]any{&root, &used}, func() { u.workspaces[root] = used }, `SELECT root, iif(too_large = '', used, 0) FROM workspaces`)

	// A tree needs the rows below it, and every path those of the folders above.
	trees, paths := maps.Clone(u.workspaces), map[string]int64{}
	for _, c := range t.open {
		if c.unseen {
			trees[c.session.Workspace], u.workspaces[c.session.Workspace] = forever, forever
		}
		for path := range c.trees {
			trees[path] = forever
		}
		for path := range c.paths {
			paths[path] = forever
		}
	}
	for _, needed := range []map[string]int64{trees, maps.Clone(paths)} {
		for path, used := range needed {
			for ; path != filepath.Dir(path); path = filepath.Dir(path) {
				paths[path] = max(paths[path], used)
			}
		}
	}

	var file fileUse
	var before, after state
	t.Each([]any{&file.dir, &file.name, &after}, func() {
		file.used = paths[filepath.Join(file.dir, file.name)]
		for dir := file.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			file.used = max(file.used, trees[dir])
		}
		u.files = append(u.files, file)
		u.add(file.used, after)
	}, `SELECT dir, name, state FROM files`)
	t.Each([]any{&used, &before, &after}, func() { u.add(used, before, after) },
		`SELECT iif(calls.seq IN (SELECT call FROM open_calls), ?, started), before, after FROM calls JOIN changes ON call = calls.seq`, forever)
	return u
}

// add counts a row, and the content of its states.
func (u *uses) add(used int64, states ...state) {
	u.bytes[used] += rowBytes
	for _, s := range states {
		for hash := range s.content.Chunks() {
			u.chunks[hash] = max(u.chunks[hash], used)
		}
	}
}

// oldestThatFits returns the earliest time such that all from it on fits in room.
func (u *uses) oldestThatFits(t *txn, room int64) int64 {
	t.EachChunk(func(hash string, size int64) { u.bytes[u.chunks[hash]] += size })
	for _, used := range slices.Backward(slices.Sorted(maps.Keys(u.bytes))) {
		room -= u.bytes[used]
		if room < 0 {
			return min(used, forever-1) + 1
		}
	}
	return 0
}
