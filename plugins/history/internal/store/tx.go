package store

import (
	"context"
	"database/sql"
	"sync"

	"github.com/errand/errand/internal/sqlitedb"
)

// Tx is a turn at the store. It remembers its first error, after which its
// queries do nothing and it cannot commit. Goroutines may share it, but for
// [Tx.Commit] and [Tx.Yield].
type Tx struct {
	store   *Store
	hasTurn bool
	begun   bool

	mu   sync.Mutex
	err  error
	pack *packWriter
}

// Err returns the first error of a query.
func (t *Tx) Err() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.err
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exec(query, args...)
}

// Get scans the row of a query that has at most one, and reports whether it had.
func (t *Tx) Get(dest []any, query string, args ...any) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.get(dest, query, args...)
}

// Each scans each row of a query into dest and calls visit, which must not use t.
func (t *Tx) Each(dest []any, visit func(), query string, args ...any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.each(dest, visit, query, args...)
}

// Commit makes what has been done so far permanent, and keeps the turn.
func (t *Tx) Commit() error {
	if err := t.commit(); err != nil {
		return err
	}
	return t.begin()
}

// Yield commits, and lets those who wait have a turn while it calls meanwhile.
func (t *Tx) Yield(ctx context.Context, meanwhile func()) error {
	if err := t.commit(); err != nil {
		return err
	}
	t.release()
	meanwhile()
	return t.acquire(ctx)
}

func (t *Tx) acquire(ctx context.Context) error {
	if err := t.store.takeTurn(ctx); err != nil {
		return t.fail(err)
	}
	t.hasTurn = true
	opened, err := t.store.connect()
	if err != nil {
		return t.fail(err)
	}
	if err := t.begin(); err != nil || !opened {
		return err
	}
	t.dropLostChunks()
	return t.Commit()
}

func (t *Tx) begin() error {
	t.exec("BEGIN IMMEDIATE")
	t.begun = t.err == nil
	var version int
	if t.get([]any{&version}, "PRAGMA user_version") && version > len(migrations) {
		return t.fail(&sqlitedb.NewerSchemaError{Path: t.store.path(), Found: version, Known: len(migrations)})
	}
	return t.err
}

func (t *Tx) commit() error {
	t.closePack()
	t.exec("COMMIT")
	if t.err == nil {
		t.begun = false
	}
	return t.err
}

func (t *Tx) release() {
	if t.pack != nil {
		t.pack.abandon()
		t.pack = nil
	}
	if t.begun {
		_, _ = t.store.conn.ExecContext(context.Background(), "ROLLBACK") // after some errors SQLite has rolled back already
		t.begun = false
	}
	if t.hasTurn {
		t.store.endTurn()
		t.hasTurn = false
	}
}

func (t *Tx) fail(err error) error {
	if t.err == nil {
		t.err = sqlitedb.Explain(err)
	}
	return t.err
}

func (t *Tx) prepare(query string) *sql.Stmt {
	if t.err != nil {
		return nil
	}
	if statement := t.store.statements[query]; statement != nil {
		return statement
	}
	statement, err := t.store.conn.PrepareContext(context.Background(), query)
	if err != nil {
		_ = t.fail(err)
		return nil
	}
	t.store.statements[query] = statement
	return statement
}

// exec returns how many rows the statement changed.
func (t *Tx) exec(query string, args ...any) (changed int64) {
	statement := t.prepare(query)
	if statement == nil {
		return 0
	}
	result, err := statement.Exec(args...)
	if err == nil {
		changed, err = result.RowsAffected()
	}
	_ = t.fail(err)
	return changed
}

func (t *Tx) get(dest []any, query string, args ...any) (found bool) {
	t.each(dest, func() { found = true }, query, args...)
	return found
}

func (t *Tx) each(dest []any, visit func(), query string, args ...any) {
	statement := t.prepare(query)
	if statement == nil {
		return
	}
	rows, err := statement.Query(args...)
	if err != nil {
		_ = t.fail(err)
		return
	}
	defer rows.Close()
	for rows.Next() {
		if t.fail(rows.Scan(dest...)) != nil {
			return
		}
		visit()
	}
	_ = t.fail(rows.Err())
}
