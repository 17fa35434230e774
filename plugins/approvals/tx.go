package approvals

import (
	"database/sql"
	"errors"
)

// tx is a transaction that holds the write lock. It keeps its first failure,
// after which statements do nothing and the transaction is rolled back.
type tx struct {
	sql *sql.Tx
	now int64
	err error
	// changed says that other processes should look again.
	changed bool
	// removedRequest says that a request has left the queue.
	removedRequest bool
}

// exec runs a statement, and reports whether it changed a row.
func (t *tx) exec(statement string, args ...any) bool {
	if t.err != nil {
		return false
	}
	var rows int64
	result, err := t.sql.Exec(statement, args...)
	t.err = err
	if err == nil {
		rows, t.err = result.RowsAffected()
	}
	t.changed = t.changed || rows > 0
	return rows > 0
}

// execSilently is exec for a change that other processes need not be told of.
func (t *tx) execSilently(statement string, args ...any) {
	defer func(changed bool) { t.changed = changed }(t.changed)
	t.exec(statement, args...)
}

// removeRequests deletes the requests that meet a condition.
func (t *tx) removeRequests(where string, args ...any) {
	if t.exec(`DELETE FROM requests WHERE `+where, args...) {
		t.removedRequest = true
	}
}

// into holds the destinations of a row's columns.
type into []any

// get scans a query's first row, and reports whether there is one.
func (t *tx) get(dest into, query string, args ...any) bool {
	if t.err != nil {
		return false
	}
	err := t.sql.QueryRow(query, args...).Scan(dest...)
	if !errors.Is(err, sql.ErrNoRows) {
		t.err = err
	}
	return err == nil
}

// each scans every row of a query, and calls visit after each.
func (t *tx) each(dest into, visit func(), query string, args ...any) {
	if t.err != nil {
		return
	}
	rows, err := t.sql.Query(query, args...)
	if err != nil {
		t.err = err
		return
	}
	defer rows.Close()
	for t.err == nil && rows.Next() {
		t.err = rows.Scan(dest...)
		if t.err == nil {
			visit()
		}
	}
	t.fail(rows.Err())
}

// fail makes err the transaction's failure, unless it has one.
func (t *tx) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}
