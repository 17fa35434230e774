package approvals

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/errand/errand/internal/sqlitedb"
	"github.com/errand/errand/sdk"
)

// folderName is the plugin's part of the state folder.
const folderName = "approvals"

// queue is this process's handle on the shared database.
type queue struct {
	notifier notifier

	// mu is held for each transaction, since SQLite has one writer anyway.
	mu    sync.Mutex
	dir   string
	db    *sql.DB     // opened on first use
	file  fs.FileInfo // of the database as it was opened
	owner *owner      // nil until this process has rows of its own
}

// locate sets the state folder, which is the same for all of a host's life.
func (q *queue) locate(stateDir string) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if stateDir == "" {
		return errors.New("the host named no state folder")
	}
	if q.dir == "" {
		q.dir = filepath.Join(stateDir, folderName)
		q.notifier.path = filepath.Join(q.dir, "bell") // released hosts watch this name
	}
	return nil
}

func (q *queue) path() string { return filepath.Join(q.dir, "approvals.db") }

// unused reports whether there is no database yet, so that looking makes none.
func (q *queue) unused() bool {
	_, err := os.Stat(q.path())
	return errors.Is(err, fs.ErrNotExist)
}

// update runs f in a transaction, after removing stale rows. It takes no
// context: the work is brief, and a canceled call needs it to clean up.
func (q *queue) update(f func(*tx)) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.open(); err != nil {
		return err
	}
	begun, err := q.db.Begin()
	if err != nil {
		return sqlitedb.Explain(err)
	}
	defer begun.Rollback() //nolint:errcheck // does nothing after Commit
	if err := sqlitedb.CheckSchema(context.Background(), begun, q.path(), len(migrations)); err != nil {
		return err
	}
	t := &tx{sql: begun, now: time.Now().UnixMilli()}
	q.sweep(t)
	f(t)
	queueIsEmpty := t.removedRequest && !t.get(into{new(int)}, `SELECT seq FROM requests`)
	if t.err == nil {
		t.err = begun.Commit()
	}
	if t.err != nil {
		return sqlitedb.Explain(t.err)
	}
	if t.changed {
		q.notifier.notify()
	}
	// A request's diff can hold the content of a file that no agent may read.
	if t.removedRequest {
		if err := sqlitedb.EraseDeleted(context.Background(), q.db, queueIsEmpty); err != nil {
			sdk.Logger().Warn("cannot erase a request that has left the queue", "error", err)
		}
	}
	return nil
}

// open opens the database on first use, and again if its file has been deleted or
// replaced. Otherwise this process would go on with a queue that no other can see.
func (q *queue) open() error {
	if q.db != nil {
		if info, err := os.Stat(q.path()); err == nil && os.SameFile(info, q.file) {
			return nil
		}
		q.release()
	}
	if err := os.MkdirAll(q.dir, 0o700); err != nil {
		return err
	}
	db, err := sqlitedb.Open(q.path(), migrations)
	if err != nil {
		return err
	}
	file, err := os.Stat(q.path())
	if err != nil {
		db.Close()
		return err
	}
	q.db, q.file = db, file
	return nil
}

// release gives up all that this process holds in the plugin's folder.
func (q *queue) release() {
	q.disown()
	q.notifier.stopWatching()
	if q.db != nil {
		_ = q.db.Close() // every transaction has been committed
		q.db = nil
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.release()
}

// checkIntegrity returns an error if there is a database and it is damaged.
func (q *queue) checkIntegrity(ctx context.Context) error {
	if q.unused() {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err := q.open(); err != nil {
		return err
	}
	return sqlitedb.CheckIntegrity(ctx, q.db, q.path())
}

// newID returns an id that is short enough to type.
func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}
