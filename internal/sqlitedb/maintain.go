package sqlitedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

const damageAdvice = "move the file away with its -wal and -shm files, and errand starts a new one"

// CheckIntegrity reads the whole database at path, and returns an error if any
// of it is damaged.
func CheckIntegrity(ctx context.Context, db *sql.DB, path string) error {
	var report string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&report); err != nil {
		return fmt.Errorf("check %s: %w", path, Explain(err))
	}
	if report != "ok" {
		return fmt.Errorf("%s is damaged (%s); %s", path, strings.ReplaceAll(report, "\n", " "), damageAdvice)
	}
	return nil
}

// EraseDeleted removes the copies of deleted rows from the database's files, by
// emptying the write-ahead log. With rebuild it first rewrites the database,
// which also clears the fragments that SQLite leaves in a page when it moves rows
// to another. That takes the write lock and memory in proportion to what is left.
func EraseDeleted(ctx context.Context, db *sql.DB, rebuild bool) error {
	if rebuild {
		if _, err := db.ExecContext(ctx, "VACUUM"); err != nil {
			return err
		}
	}
	// SQLite waits for readers and writers, but not for another checkpoint.
	deadline := time.Now().Add(BusyTimeout)
	for time.Now().Before(deadline) {
		var busy bool
		err := db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, new(int), new(int))
		if err != nil || !busy {
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
	return errors.New("deleted rows are still in the write-ahead log, which another process is reading: resume or end it, and try again")
}
