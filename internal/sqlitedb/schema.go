package sqlitedb

import (
	"context"
	"database/sql"
	"fmt"
)

// NewerSchemaError means that a later errand has migrated the database.
type NewerSchemaError struct {
	Path         string
	Found, Known int
}

func (e *NewerSchemaError) Error() string {
	return fmt.Sprintf("%s has schema version %d, newer than the %d that this errand knows: "+
		"restart errand so that the newer version runs, or upgrade it", e.Path, e.Found, e.Known)
}

// Querier is a [*sql.DB], a [*sql.Conn] or a [*sql.Tx].
type Querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// CheckSchema returns a [*NewerSchemaError] if the database at path has gone
// past version known since it was opened. It takes a few microseconds; inside a
// transaction the answer holds until the commit.
func CheckSchema(ctx context.Context, q Querier, path string, known int) error {
	found, err := version(ctx, q)
	if err == nil && found > known {
		return &NewerSchemaError{Path: path, Found: found, Known: known}
	}
	return err
}

func version(ctx context.Context, q Querier) (v int, err error) {
	err = q.QueryRowContext(ctx, "PRAGMA user_version").Scan(&v)
	return v, err
}

// migrate writes nothing, and takes no write lock, if the schema is current.
func migrate(db *sql.DB, path string, migrations []string) error {
	ctx := context.Background()
	found, err := version(ctx, db)
	if err != nil || found == len(migrations) {
		return err
	}
	params := "_txlock=immediate"
	if found == 0 {
		// A new database has nothing to lose to a power cut. The switch to WAL
		// does not wait for others who are making it too, so Open retries.
		params += "&_auto_vacuum=INCREMENTAL&_pragma=synchronous(OFF)&_journal_mode=WAL"
	}
	setup, err := connect(path, params)
	if err != nil {
		return err
	}
	defer setup.Close()
	tx, err := setup.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit

	// Another process may have come first.
	found, err = version(ctx, tx)
	switch {
	case err != nil:
		return err
	case found > len(migrations):
		return &NewerSchemaError{Path: path, Found: found, Known: len(migrations)}
	case found < 0:
		return fmt.Errorf("schema version %d is not one of errand's", found)
	}
	for ; found < len(migrations); found++ {
		if _, err := tx.Exec(fmt.Sprintf("%s\n; PRAGMA user_version = %d", migrations[found], found+1)); err != nil {
			return fmt.Errorf("migrate to schema version %d: %w", found+1, err)
		}
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	// Once db has joined the log, setup is not the last to leave it, and so
	// does not checkpoint.
	_, err = version(ctx, db)
	return err
}
