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
}

// exec runs a statement, and reports whether it changed a row.
func (t *tx) exec(statement string, args ...any) bool {
	if t.err != nil {
		return false
	}
	var rows int64
	result, err := t.sql.Exec(statement, args...)
	if t.err = err; err == nil {
		rows, t.err = result.RowsAffected()
	}
	t.changed = t.changed || rows > 0
	return rows > 0
}

// quietly is exec for a change that nobody waits for.
func (t *tx) quietly(statement string, args ...any) {
	defer func(changed bool) { t.changed = changed }(t.changed)
	t.exec(statement, args...)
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
	if t.err = err; err != nil {
		return
	}
	defer rows.Close()
	for t.err == nil && rows.Next() {
		if t.err = rows.Scan(dest...); t.err == nil {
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
