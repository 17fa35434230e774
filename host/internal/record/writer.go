package record

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/errand/errand/internal/sqlitedb"
)

const (
	// insertSQL inserts nothing if the kind is new or the key is taken.
	insertSQL = `INSERT OR IGNORE INTO calls (kind, key, call_id, state, host, session, workspace, rule_name, rule_file,
		rule_line, approver, summary, outcome, in_files, input, effects, result)
		VALUES ((SELECT id FROM kinds WHERE agent = ? AND tool = ? AND decision = ?),
		?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`
	finishSQL = `UPDATE calls SET state = ?, outcome = ?, in_files = in_files | ?, duration_ns = ?,
		stdout_bytes = ?, stderr_bytes = ?, result = ?, stdout = ?, stderr = ? WHERE key = ?`

	// maxOwed bounds the memory that results wait in while the disk is full.
	maxOwed = 256
)

// writer is the one connection that this process writes calls through, so its
// calls queue on a mutex and only other processes meet SQLite's lock.
type writer struct {
	mu     sync.Mutex
	conn   *sqlitedb.Direct
	closed bool
	// owed holds the arguments of each finishSQL that failed. Without another
	// try its row would read as running for as long as the host lives.
	owed [][]driver.Value
}

// write runs try on the writer, again while another process holds the lock.
func (s *Store) write(try func(*sqlitedb.Direct) error) error {
	deadline := time.Now().Add(sqlitedb.BusyTimeout) // the queue counts too
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return errors.New("the record is closed")
	}
	s.upkeep.schedule()
	err := sqlitedb.Retry(deadline, func() error {
		if err := w.connect(s.path); err != nil {
			return err
		}
		return try(w.conn)
	})
	if err == nil {
		w.settle()
	}
	return err
}

// Warm prepares the statements that the first call needs.
func (s *Store) Warm() {
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		_ = w.connect(s.path) // the first write tries again, and reports
	}
}

func (w *writer) connect(path string) error {
	if w.conn != nil {
		return nil
	}
	conn, err := sqlitedb.Connect(path)
	if err != nil {
		return err
	}
	if err = conn.Prepare(insertSQL, finishSQL); err == nil {
		// Retry does the waiting. Upkeep does the checkpoints.
		_, err = conn.Exec(fmt.Sprintf("PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = %d", maxLogPages))
	}
	if err != nil {
		conn.Close()
		return err
	}
	w.conn = conn
	return nil
}

// settle writes as many of the owed results as it can.
func (w *writer) settle() {
	for len(w.owed) > 0 {
		if _, err := w.conn.Exec(finishSQL, w.owed[0]...); err != nil {
			return
		}
		w.owed[0], w.owed = nil, w.owed[1:]
	}
}

func (w *writer) owe(args []driver.Value) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.owed) < maxOwed {
		w.owed = append(w.owed, args)
	}
}

// flushWriter catches up on what calls leave for later: owed results, and a
// log that has grown past logPages.
func (s *Store) flushWriter(logPages int) {
	w := &s.writer
	w.mu.Lock()
	pages := 0
	if w.conn != nil {
		w.settle()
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
	s.tally()
	w := &s.writer
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.conn != nil {
		w.conn.Close()
		w.conn = nil
	}
}
