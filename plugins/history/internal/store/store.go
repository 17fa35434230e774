// Package store is where history keeps things: a SQLite database, and the
// content of files in packs beside it. All the processes on one state folder
// share it, and take turns.
package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/errand/errand/internal/sqlitedb"
)

// lockTimeout is far longer than a turn, so it means that the holder is stuck.
const lockTimeout = 45 * time.Second

var errBusy = errors.New("another errand process has held the history for too long: resume or end it")

// Store is safe for concurrent use. It is opened by its first [Store.Update].
type Store struct {
	dir  string
	turn chan struct{} // holds a value while this process has a turn
	// A process takes queue, then lock, and then lets go of queue. So one that
	// yields cannot take lock again before another that was waiting.
	queue, lock *flock.Flock

	db         *sql.DB
	conn       *sql.Conn
	file       fs.FileInfo // of the database that is open
	statements map[string]*sql.Stmt
	cipher     cipher.AEAD
}

// New returns the store in the folder dir, which is made when it is needed.
func New(dir string) *Store {
	return &Store{
		dir:   dir,
		turn:  make(chan struct{}, 1),
		queue: flock.New(filepath.Join(dir, "queue.lock")),
		lock:  flock.New(filepath.Join(dir, "turn.lock")),
	}
}

// Dir returns the folder of the store.
func (s *Store) Dir() string { return s.dir }

func (s *Store) path() string { return filepath.Join(s.dir, "history.db") }

// Update calls do in a transaction, while no other process uses the store.
func (s *Store) Update(ctx context.Context, do func(*Tx) error) error {
	t := &Tx{store: s}
	defer t.release()
	if err := t.acquire(ctx); err != nil {
		return err
	}
	if err := do(t); err != nil {
		// A failed query makes later steps fail in misleading ways.
		if t.err != nil {
			return t.err
		}
		return err
	}
	return t.commit()
}

// Close closes the database.
func (s *Store) Close() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.disconnect()
}

func (s *Store) takeTurn(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, lockTimeout, errBusy)
	defer cancel()
	select {
	case s.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	err := s.lockFiles(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(s.dir, 0o700)
		if err == nil {
			err = s.lockFiles(ctx)
		}
	}
	if err == nil {
		return nil
	}
	<-s.turn
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (s *Store) lockFiles(ctx context.Context) error {
	if _, err := s.queue.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer s.queue.Close()
	_, err := s.lock.TryLockContext(ctx, time.Millisecond)
	return err
}

func (s *Store) endTurn() {
	_ = s.lock.Close() // the lock goes with the descriptor
	<-s.turn
}

// connect opens the database, also if the open one has been removed. It reports
// whether it did.
func (s *Store) connect() (opened bool, err error) {
	if now, err := os.Stat(s.path()); err == nil && s.file != nil && os.SameFile(now, s.file) {
		return false, nil
	}
	s.disconnect()
	if err := os.MkdirAll(filepath.Join(s.dir, packFolder), 0o700); err != nil {
		return false, err
	}
	s.db, err = sqlitedb.Open(s.path(), migrations)
	if err != nil {
		return false, err
	}
	ctx := context.Background()
	s.conn, err = s.db.Conn(ctx)
	if err != nil {
		return false, err
	}
	// The names of pruned files must not stay in free pages.
	if _, err := s.conn.ExecContext(ctx, "PRAGMA cache_size = -1024; PRAGMA secure_delete = ON"); err != nil {
		return false, fmt.Errorf("open %s: %w", s.path(), sqlitedb.Explain(err))
	}
	s.statements = map[string]*sql.Stmt{}
	s.cipher, err = s.loadKey(ctx)
	if err != nil {
		return false, fmt.Errorf("open %s: %w", s.path(), sqlitedb.Explain(err))
	}
	s.file, err = os.Stat(s.path())
	return true, err
}

func (s *Store) disconnect() {
	for _, statement := range s.statements {
		statement.Close()
	}
	if s.conn != nil {
		s.conn.Close()
	}
	if s.db != nil {
		_ = sqlitedb.Close(s.db, s.path()) // all that was committed is in the log
	}
	s.db, s.conn, s.file, s.statements = nil, nil, nil, nil
}
