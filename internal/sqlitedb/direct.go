package sqlitedb

import (
	"context"
	"database/sql/driver"

	"modernc.org/sqlite"
)

// Direct is a connection for the few statements that every call runs. It keeps
// each one prepared, and does without database/sql, whose pool and conversions
// take a quarter of the time of a small write. It is not safe for concurrent use.
//
// Arguments and values are of the types that a [driver.Value] may have.
type Direct struct {
	conn       driver.Conn
	path       string
	statements map[string]statement
	args       []driver.NamedValue
}

type statement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// Connect connects to a database that [Open] has opened.
func Connect(path string) (*Direct, error) {
	name, err := dataSource(path, settings)
	if err != nil {
		return nil, err
	}
	connector, err := sqlite.NewConnector(name)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(context.Background())
	if err != nil {
		return nil, err
	}
	return &Direct{conn: conn, path: path, statements: map[string]statement{}}, nil
}

// Prepare does ahead of time what the first use of each query would.
func (d *Direct) Prepare(queries ...string) error {
	for _, query := range queries {
		if d.statements[query] != nil {
			continue
		}
		prepared, err := d.conn.Prepare(query)
		if err != nil {
			return err
		}
		d.statements[query] = prepared.(statement)
	}
	return nil
}

// Exec runs a statement, and returns how many rows it changed.
func (d *Direct) Exec(query string, args ...driver.Value) (int64, error) {
	if err := d.Prepare(query); err != nil {
		return 0, err
	}
	result, err := d.statements[query].ExecContext(context.Background(), d.number(args))
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Row returns the first row of a query, which must have one.
func (d *Direct) Row(query string, args ...driver.Value) ([]driver.Value, error) {
	if err := d.Prepare(query); err != nil {
		return nil, err
	}
	rows, err := d.statements[query].QueryContext(context.Background(), d.number(args))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	row := make([]driver.Value, len(rows.Columns()))
	return row, rows.Next(row)
}

func (d *Direct) number(args []driver.Value) []driver.NamedValue {
	d.args = d.args[:0]
	for i, arg := range args {
		d.args = append(d.args, driver.NamedValue{Ordinal: i + 1, Value: arg})
	}
	return d.args
}

// Atomically runs do in a transaction that holds the write lock, unless the
// schema has gone past version known, which gives a [*NewerSchemaError].
func (d *Direct) Atomically(known int, do func() error) (err error) {
	if _, err := d.Exec("BEGIN IMMEDIATE"); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_, _ = d.Exec("ROLLBACK") // after some errors SQLite has rolled back already
		}
	}()
	row, err := d.Row(versionSQL)
	if err != nil {
		return err
	}
	if found := int(row[0].(int64)); found > known {
		return &NewerSchemaError{Path: d.path, Found: found, Known: known}
	}
	if err := do(); err != nil {
		return err
	}
	_, err = d.Exec("COMMIT")
	return err
}

// Close closes the connection.
func (d *Direct) Close() error {
	for _, s := range d.statements {
		_ = s.Close() // it would only repeat the error of its last run
	}
	return d.conn.Close()
}
