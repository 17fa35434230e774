package record

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/sqlitedb"
)

// rowBytes is about what a row takes besides its values.
const rowBytes = 300

// Refuse records a call that will not run. Its Result is the error it got.
func (s *Store) Refuse(row Row) error {
	_, err := s.insert(&row, Refused)
	return err
}

// Begin records a call that is about to run. If it fails, the call must not
// run; otherwise the caller must Finish the entry.
func (s *Store) Begin(row Row) (*Entry, error) {
	row.Result = nil
	key, err := s.insert(&row, Running)
	if err != nil {
		return nil, err
	}
	e := &Entry{store: s, id: row.CallID, key: key, began: time.Now()}
	e.stdout = spool{store: s, id: e.id, name: Stdout}
	e.stderr = spool{store: s, id: e.id, name: Stderr}
	return e, nil
}

func (s *Store) insert(row *Row, state State) (key int64, err error) {
	defer explain(&err, "record the call")
	if row.CallID == "" && row.Time.IsZero() {
		row.CallID = NewCallID()
	} else if row.CallID == "" {
		row.CallID = callIDAt(row.Time)
	}
	key, ok := firstKey(row.CallID)
	if !ok {
		return 0, fmt.Errorf("%q is not an ID from NewCallID", row.CallID)
	}

	var effectsJSON []byte
	if row.Effects != nil {
		effectsJSON, _ = json.Marshal(row.Effects) // plain data always encodes
	}
	var inFiles int
	input, inputErr := s.place(row.CallID, inputPart, row.Input, &inFiles)
	effects, effectsErr := s.place(row.CallID, effectsPart, effectsJSON, &inFiles)
	result, resultErr := s.place(row.CallID, resultPart, row.Result, &inFiles)
	defer func() {
		if err != nil {
			s.discard(row.CallID, inFiles)
		}
	}()
	if err := errors.Join(inputErr, effectsErr, resultErr); err != nil {
		return 0, err
	}
	s.grown.Add(rowBytes)

	var rule Rule
	var ruleName any // null if no rule decided
	if row.Rule != nil {
		rule, ruleName = *row.Rule, row.Rule.Name
	}
	ended := ""
	if row.Result != nil {
		ended = outcome(row.Result)
	}
	// The name is clipped because a refused call can name any tool at all.
	kind := []any{row.Agent, plaintext.Clip(row.Tool, nameBytes), row.Decision}
	columns := []any{row.CallID, state.code(), s.hostID, row.Session, row.Workspace, ruleName, rule.File,
		rule.Line, row.Approver, summarize(row), ended, inFiles, input, effects, result, plaintext.Clip(row.Client, nameBytes)}

	err = s.write(func(w *writer) error {
		if err := s.checkFiles(); err != nil {
			return err
		}
		for {
			done, err := w.insert.Exec(slices.Concat([]any{key}, columns, kind, []any{len(migrations)})...)
			if err != nil {
				return err
			}
			if added, err := done.RowsAffected(); added == 1 || err != nil {
				return err
			}
			key, err = s.nextKey(w.conn, kind, key, row.CallID)
			if err != nil {
				return err
			}
		}
	})
	return key, err
}

// nextKey deals with the reasons for which insertSQL inserts nothing, and returns
// the key to try next.
func (s *Store) nextKey(conn *sql.Conn, kind []any, key int64, id string) (int64, error) {
	ctx := context.Background()
	if err := sqlitedb.CheckSchema(ctx, conn, s.path, len(migrations)); err != nil {
		return key, err
	}
	if _, err := conn.ExecContext(ctx, "INSERT OR IGNORE INTO kinds (agent, tool, decision) VALUES (?, ?, ?)", kind...); err != nil {
		return key, err
	}
	var holder string
	err := conn.QueryRowContext(ctx, "SELECT call_id FROM calls WHERE key = ?", key).Scan(&holder)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return key, nil
	case err != nil:
		return key, err
	case holder == id:
		return key, fmt.Errorf("call %s is in the record already", id)
	case (key+1)%keysPerID == 0:
		return key, errors.New("too many calls in one microsecond")
	}
	return key + 1, nil
}

// Entry is the row of a running call. It is safe for concurrent use.
type Entry struct {
	store *Store
	id    string
	key   int64
	began time.Time

	mu             sync.Mutex
	stdout, stderr spool
	timer          *time.Timer
	finished       bool
}

// spoolDelay is how long short output stays in memory alone, where no reader
// sees it and the death of the host loses it.
const spoolDelay = 250 * time.Millisecond

// CallID returns the ID of the call.
func (e *Entry) CallID() string { return e.id }

// Output adds data to [Stdout] or [Stderr], after skipped bytes that the caller
// did not see. It never fails, since a command is not stopped for printing:
// what the disk has no room for reads as dropped.
func (e *Entry) Output(stream string, data []byte, skipped int64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.finished {
		return
	}
	to := &e.stdout
	if stream == Stderr {
		to = &e.stderr
	}
	to.add(data, skipped)
	if e.timer == nil && len(to.memory) > 0 {
		e.timer = time.AfterFunc(spoolDelay, e.spill)
	}
}

func (e *Entry) spill() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.finished {
		e.timer = nil
		e.stdout.spill()
		e.stderr.spill()
	}
}

// Finish records the result. If the database cannot take it, the store tries
// again after its next write that succeeds.
func (e *Entry) Finish(result json.RawMessage) (err error) {
	defer explain(&err, "record the result")
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.finished {
		return fmt.Errorf("call %s has finished already", e.id)
	}
	e.finished = true
	if e.timer != nil {
		e.timer.Stop()
	}

	var inFiles int
	inline, fileErr := e.store.place(e.id, resultPart, result, &inFiles)
	if fileErr != nil {
		inFiles = resultPart.bit // so that it reads as omitted
	}
	args := []any{Finished.code(), outcome(result), inFiles, int64(time.Since(e.began)),
		e.stdout.total, e.stderr.total, inline, e.stdout.close(), e.stderr.close(), e.key}
	err = e.store.write(func(w *writer) error {
		_, err := w.finish.Exec(args...)
		return err
	})
	if err != nil {
		e.store.writer.hold(args)
		return err
	}
	e.stdout.removeCopy()
	e.stderr.removeCopy()
	return fileErr
}
