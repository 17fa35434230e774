// Package record keeps the operator's record of every call: a SQLite database
// that many hosts share, with whatever is long in files beside it.
package record

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/sqlitedb"
)

// ErrNotFound is wrapped by the error for a call that the record does not hold.
var ErrNotFound = errors.New("no such call in the record")

// Options are for [Open].
type Options struct {
	// HostID is the ID from [state.Register]. Calls begun under the ID of no
	// running host read as interrupted. A store that only reads needs none.
	HostID string
}

// Store is an open record. It is safe for concurrent use.
type Store struct {
	dir    string // the state folder
	path   string // the database
	hostID string
	db     *sql.DB
	file   os.FileInfo // of the database as it was opened

	writer     writer
	background background
	limits     atomic.Pointer[Limits] // as last given to Maintain
	grown      atomic.Int64           // bytes written and not yet reported in the stamp file

	checkpointMu sync.Mutex
	sessions     sessionCache

	watchMu sync.Mutex
	watch   *sql.Conn // for Revision

	closeOnce sync.Once
}

// Open opens the record in the state folder, creating both if need be.
func Open(dir string, opts Options) (*Store, error) {
	if err := state.Ensure(dir); err != nil {
		return nil, err
	}
	s := &Store{dir: dir, path: filepath.Join(dir, "record.db"), hostID: opts.HostID}
	var err error
	s.db, err = sqlitedb.Open(s.path, migrations)
	if err != nil {
		return nil, err
	}
	s.file, err = os.Stat(s.path)
	if err != nil {
		s.db.Close()
		return nil, err
	}
	s.background.init(s.afterWrites)
	return s, nil
}

// Close closes the record. Calls that are still running read as interrupted
// once their host is gone.
func (s *Store) Close() (err error) {
	s.closeOnce.Do(func() {
		s.background.stop()
		s.closeWriter()
		s.watchMu.Lock()
		defer s.watchMu.Unlock()
		if s.watch != nil {
			s.watch.Close()
		}
		err = sqlitedb.Close(s.db, s.path)
	})
	return err
}

// checkFiles fails if the open database is no longer the record's file, so that
// what is written to it would be lost, or if the host's entry has been deleted, so
// that others take it for dead.
func (s *Store) checkFiles() error {
	if info, err := os.Stat(s.path); err != nil || !os.SameFile(info, s.file) {
		return fmt.Errorf("%s was removed or replaced while in use: restart errand", s.path)
	}
	if s.hostID != "" && !state.Registered(s.dir, s.hostID) {
		return fmt.Errorf("this host's entry in %s was removed while in use: restart errand", s.dir)
	}
	return nil
}

// CheckIntegrity reads the whole database, and returns an error if it is damaged.
func (s *Store) CheckIntegrity(ctx context.Context) error {
	if err := sqlitedb.CheckIntegrity(ctx, s.db, s.path); err != nil {
		return err
	}
	// SQLite checks the structure alone. JSON never holds a zero byte, so that shows
	// a page that was lost within a value.
	damaged, err := column[string](ctx, s.db, "SELECT call_id FROM calls WHERE instr(effects, x'00') OR instr(result, x'00') LIMIT 1")
	if len(damaged) > 0 {
		return fmt.Errorf("%s is damaged in the row of call %s", s.path, damaged[0])
	}
	return err
}

// explain wraps a non-nil *err with what was being done and how to fix it.
func explain(err *error, doing string) {
	if *err != nil && !errors.Is(*err, ErrNotFound) {
		*err = fmt.Errorf("%s: %w", doing, sqlitedb.Explain(*err))
	}
}

// column runs a query of one column.
func column[T any](ctx context.Context, db *sql.DB, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
