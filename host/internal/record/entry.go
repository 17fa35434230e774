package record

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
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
	var ruleName driver.Value
	if row.Rule != nil {
		rule, ruleName = *row.Rule, row.Rule.Name
	}
	ended := ""
	if row.Result != nil {
		ended = outcome(row.Result)
	}
	// A caller can name any tool at all, and be refused for it.
	args := []driver.Value{row.Agent, plaintext.Clip(row.Tool, nameBytes), row.Decision,
		key, row.CallID, int64(state.code()), s.hostID, row.Session, row.Workspace, ruleName, rule.File,
		int64(rule.Line), row.Approver, summarize(row.Input), ended, int64(inFiles), input, effects, result}

	add := func(conn *sqlitedb.Direct) error {
		if err := s.inPlace(); err != nil {
			return err
		}
		for {
			added, err := conn.Exec(insertSQL, args...)
			if added == 1 || err != nil {
				return err
			}
			if key, err = makeRoom(conn, args[:3], key, row.CallID); err != nil {
				return err
			}
			args[3] = key
		}
	}
	err = s.write(func(conn *sqlitedb.Direct) error {
		return conn.Atomically(len(migrations), func() error { return add(conn) })
	})
	return key, err
}

// makeRoom mends the two reasons for which insertSQL inserts nothing, and
// returns the key to try next.
func makeRoom(conn *sqlitedb.Direct, kind []driver.Value, key int64, id string) (int64, error) {
	if _, err := conn.Exec("INSERT OR IGNORE INTO kinds (agent, tool, decision) VALUES (?, ?, ?)", kind...); err != nil {
		return key, err
	}
	row, err := conn.Row("SELECT coalesce((SELECT call_id FROM calls WHERE key = ?), '')", key)
	if err != nil {
		return key, err
	}
	switch holder := row[0]; {
	case holder == "":
		return key, nil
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
	args := []driver.Value{int64(Finished.code()), outcome(result), int64(inFiles), int64(time.Since(e.began)),
		e.stdout.total, e.stderr.total, inline, e.stdout.close(), e.stderr.close(), e.key}
	err = e.store.write(func(conn *sqlitedb.Direct) error {
		_, err := conn.Exec(finishSQL, args...)
		return err
	})
	if err != nil {
		e.store.writer.owe(args)
		return err
	}
	e.stdout.removeCopy()
	e.stderr.removeCopy()
	return fileErr
}
