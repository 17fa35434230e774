package history

import (
	"context"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/changeset"
)

// turnLength is how long a scan goes on before other processes get a turn.
const turnLength = 500 * time.Millisecond

// txn is a turn at the store, with the calls that are open during it.
type txn struct {
	*store.Tx
	h     *history
	ctx   context.Context
	since time.Time // when the turn began
	open  []*call   // oldest first
	// ending is the ID of the call for whose end paths are being observed.
	ending string

	skipped map[skippedFolder]bool // answers of isSkipped

	// departed and arrived are the ends of moves that have been seen. Arrived has
	// the number of each change.
	departed map[move]bool
	arrived  map[move]int64
}

type skippedFolder struct{ root, path string }

// update calls do in a turn at the store, after ending the calls that nobody else will.
func (h *history) update(ctx context.Context, do func(*txn) error) error {
	return h.updateAsIs(ctx, func(t *txn) error {
		if err := t.endAbandoned(); err != nil {
			return err
		}
		return do(t)
	})
}

func (h *history) updateAsIs(ctx context.Context, do func(*txn) error) error {
	return h.store.Update(ctx, func(tx *store.Tx) error {
		t := &txn{Tx: tx, h: h, ctx: ctx, departed: map[move]bool{}, arrived: map[move]int64{}}
		t.load()
		return do(t)
	})
}

// load reads what other processes may have changed since this one's last turn.
func (t *txn) load() {
	defer func() { t.since = time.Now() }()
	t.skipped = map[skippedFolder]bool{}
	t.loadOpenCalls()
	for _, c := range t.open {
		if c.abandoned {
			// An undo that was killed must not be observed half done.
			changeset.Recover(t.ctx, t.h.lockDir())
			break
		}
	}
}

func (t *txn) turnIsUp() bool { return time.Since(t.since) >= turnLength }

// pause lets others have a turn if this one has been long.
func (t *txn) pause() error {
	if err := t.ctx.Err(); err != nil {
		return err
	}
	if !t.turnIsUp() {
		return t.Err()
	}
	if err := t.Yield(t.ctx, func() {}); err != nil {
		return err
	}
	t.load()
	return t.Err()
}

// releaseMemory gives back the 15 MiB or so that a full scan leaves behind. The
// calls after it make too little garbage for the runtime to do that by itself.
func (t *txn) releaseMemory() {
	t.Exec(`PRAGMA shrink_memory`)
	time.AfterFunc(100*time.Millisecond, func() {
		debug.SetGCPercent(25) // which keeps the heap 2 MiB smaller for the rest of the session
		runtime.GC()           // pooled buffers survive one collection
		debug.FreeOSMemory()
	})
}

// isSkipped reports whether path is a folder whose contents the workspace at
// root does not follow.
func (t *txn) isSkipped(root, path string) bool {
	key := skippedFolder{root, path}
	skipped, ok := t.skipped[key]
	if !ok {
		skipped = t.Get([]any{new(int)}, `SELECT 1 FROM skipped WHERE path = ? AND root = ?`, path, root)
		t.skipped[key] = skipped
	}
	return skipped
}

func (t *txn) setSkipped(root, path string, skipped bool) {
	t.skipped[skippedFolder{root, path}] = skipped
	if skipped {
		t.Exec(`INSERT OR IGNORE INTO skipped (path, root) VALUES (?, ?)`, path, root)
	} else {
		t.Exec(`DELETE FROM skipped WHERE path = ? AND root = ?`, path, root)
	}
}

// forgetSkipped is for a folder that is gone.
func (t *txn) forgetSkipped(path string) {
	var root string
	t.Each([]any{&root}, func() { t.skipped[skippedFolder{root, path}] = false }, `DELETE FROM skipped WHERE path = ? RETURNING root`, path)
}

// follows reports whether the workspace at root takes in path.
func (t *txn) follows(root, path string) bool {
	if !fspath.Within(path, root) {
		return false
	}
	for dir := filepath.Dir(path); len(dir) >= len(root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if t.isSkipped(root, dir) {
			return false
		}
	}
	return true
}
