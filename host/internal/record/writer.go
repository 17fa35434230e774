package record

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/internal/sqlitedb"
)

const (
	// insertSQL inserts nothing if the kind is new, the key is taken or the schema
	// is past the version in its last argument.
	insertSQL = `INSERT OR IGNORE INTO calls (key, call_id, state, host, session, workspace, rule_name, rule_file,
		rule_line, approver, summary, outcome, in_files, input, effects, result, client, kind)
		SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, id FROM kinds
		WHERE agent = ? AND tool = ? AND decision = ? AND (SELECT user_version FROM pragma_user_version) <= ?`
	finishSQL = `UPDATE calls SET state = ?, outcome = ?, in_files = in_files | ?, duration_ns = ?,
		stdout_bytes = ?, stderr_bytes = ?, result = ?, stdout = ?, stderr = ? WHERE key = ?`

	// maxUnwritten bounds the results that wait in memory while the disk is full.
	maxUnwritten = 256
)

// writer is the one connection that this process writes calls through, so its
// calls queue on a mutex and only other processes meet SQLite's lock.
type writer struct {
	mu             sync.Mutex
	conn           *sql.Conn
	insert, finish *sql.Stmt
	closed         bool
	// unwritten holds the arguments of each finishSQL that failed. Without another
	// try its row would read as running for as long as the host lives.
	unwritten [][]any
}

// write runs try on the writer, and again while another process holds the lock.
func (s *Store) write(try func(*writer) error) error {
	deadline := time.Now().Add(sqlitedb.BusyTimeout) // includes the wait for the mutex
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return errors.New("the record is closed")
	}
	s.background.noteWrite()
	err := sqlitedb.Retry(deadline, func() error {
		if err := w.connect(s.db); err != nil {
			return err
		}
		return try(w)
	})
	if err == nil {
		w.retryUnwritten()
	}
	return err
}

// Warm prepares the statements that the first call needs.
func (s *Store) Warm() {
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		_ = w.connect(s.db) // the first write tries again, and reports
	}
}

func (w *writer) connect(db *sql.DB) error {
	if w.conn != nil {
		return nil
	}
	ctx := context.Background()
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	w.conn = conn
	w.insert, err = conn.PrepareContext(ctx, insertSQL)
	if err == nil {
		w.finish, err = conn.PrepareContext(ctx, finishSQL)
	}
	if err == nil {
		// Waiting for the lock is left to write, and checkpoints to the background job.
		_, err = conn.ExecContext(ctx, fmt.Sprintf("PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = %d", maxLogPages))
	}
	if err != nil {
		w.disconnect()
	}
	return err
}

func (w *writer) disconnect() {
	if w.conn != nil {
		w.conn.Close() // its statements are closed with the database
		w.conn = nil
	}
}

// retryUnwritten writes as many of the held results as it can.
func (w *writer) retryUnwritten() {
	for len(w.unwritten) > 0 {
		if _, err := w.finish.Exec(w.unwritten[0]...); err != nil {
			return
		}
		w.unwritten = slices.Delete(w.unwritten, 0, 1)
	}
}

// hold keeps the arguments of a finishSQL for another try.
func (w *writer) hold(args []any) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.unwritten) < maxUnwritten {
		w.unwritten = append(w.unwritten, args)
	}
}

// flushWriter catches up on what calls leave for later: unwritten results, and a
// log that has grown past logPages.
func (s *Store) flushWriter(logPages int) {
	w := &s.writer
	w.mu.Lock()
	pages := 0
	if w.conn != nil {
		w.retryUnwritten()
		pages = logLength(w.conn)
	}
	w.mu.Unlock()
	// Best effort: the log is as safe a place as the database.
	if pages > busyLogPages {
		_ = s.checkpoint(context.Background(), "PASSIVE", "RESTART")
	} else if pages > logPages {
		_ = s.checkpoint(context.Background(), "PASSIVE")
	}
}

func (s *Store) closeWriter() {
	s.flushWriter(closedLogPages)
	s.reportGrowth()
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	w.disconnect()
}
