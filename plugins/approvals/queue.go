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
)

// folderName is the plugin's part of the state folder.
const folderName = "approvals"

// queue is this process's way into the shared database.
type queue struct {
	bell bell

	// mu is held for each transaction, since SQLite has one writer anyway.
	mu    sync.Mutex
	dir   string
	db    *sql.DB // opened on first use
	owner *owner  // nil until this process has rows of its own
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
		q.bell.path = filepath.Join(q.dir, "bell")
	}
	return nil
}

func (q *queue) path() string { return filepath.Join(q.dir, "approvals.db") }

// unused reports whether there is no database yet, so that looking makes none.
func (q *queue) unused() bool {
	_, err := os.Stat(q.path())
	return errors.Is(err, fs.ErrNotExist)
}

// update runs f in a transaction in which nothing stale is left. It takes no
// context: the work is brief, and a canceled call needs it to clean up.
func (q *queue) update(f func(*tx)) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.db == nil {
		if err := os.MkdirAll(q.dir, 0o700); err != nil {
			return err
		}
		db, err := sqlitedb.Open(q.path(), migrations)
		if err != nil {
			return err
		}
		q.db = db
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
	if t.err == nil {
		t.err = begun.Commit()
	}
	if t.err == nil && t.changed {
		q.bell.ring()
	}
	return sqlitedb.Explain(t.err)
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.disown()
	if q.db != nil {
		_ = q.db.Close() // every transaction has been committed
	}
}

// newID returns an id that is short enough to type.
func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}
