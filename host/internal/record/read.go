package record

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/sqlitedb"
)

const (
	selectRows = `SELECT key, call_id, state, host, session, agent, workspace, tool, decision, rule_name, rule_file,
		rule_line, approver, summary, outcome, in_files, duration_ns, stdout_bytes, stderr_bytes, input, effects, result, client` + fromCalls
	fromCalls = " FROM calls CROSS JOIN kinds ON kinds.id = kind WHERE "
	byID      = "key >= ? AND key < ? AND call_id = ?"

	// pageRows is how many rows one query reads. Between pages no snapshot is
	// held, so a reader stalled on a pipe does not keep the log from being reused.
	pageRows = 256
)

// Get returns the whole row of a call, or an error that wraps [ErrNotFound].
func (s *Store) Get(ctx context.Context, id string) (row Row, err error) {
	defer explain(&err, "read the record")
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return Row{}, err
	}
	key, _ := firstKey(id)
	rows, err := s.query(ctx, dead, byID, key, key+keysPerID, id)
	if err != nil {
		return Row{}, err
	} else if len(rows) == 0 {
		return Row{}, notFound(id)
	}
	err = s.complete(&rows[0])
	return rows[0], err
}

func notFound(id string) error {
	return fmt.Errorf("%w: %q", ErrNotFound, plaintext.Clip(id, nameBytes))
}

// List returns the rows that f picks, newest first. It leaves out values of
// more than 32 KiB, and names them in [Row.Omitted].
func (s *Store) List(ctx context.Context, f Filter) ([]Row, error) {
	rows := []Row{}
	err := s.walk(ctx, f, func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Each calls visit with each whole row that f picks, newest first, in flat
// memory. It stops at the first error and returns it. visit may use the store.
func (s *Store) Each(ctx context.Context, f Filter, visit func(Row) error) error {
	return s.walk(ctx, f, func(row Row) error {
		if err := s.complete(&row); err != nil {
			return err
		}
		return visit(row)
	})
}

func (s *Store) walk(ctx context.Context, f Filter, visit func(Row) error) error {
	low, high := f.keys()
	if f.Before != "" {
		key, err := s.keyOf(ctx, f.Before)
		if err != nil {
			return err
		}
		high = min(high, key)
	}
	for seen := 0; ; seen += pageRows {
		size := pageRows
		if f.Limit > 0 {
			size = min(size, f.Limit-seen)
		}
		rows, err := s.page(ctx, f, low, high, size)
		if err != nil {
			return err
		}
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		if len(rows) < pageRows {
			return nil
		}
		last := rows[pageRows-1].key
		if f.OldestFirst {
			low = last + 1
		} else {
			high = last
		}
	}
}

// keyOf returns the key of a call, or the first that it could have had.
func (s *Store) keyOf(ctx context.Context, id string) (key int64, err error) {
	key, ok := firstKey(id)
	if !ok {
		return 0, notFound(id)
	}
	err = s.db.QueryRowContext(ctx, "SELECT coalesce((SELECT key FROM calls WHERE "+byID+"), ?)", key, key+keysPerID, id, key).Scan(&key)
	return key, err
}

func (s *Store) page(ctx context.Context, f Filter, low, high int64, size int) (rows []Row, err error) {
	defer explain(&err, "read the record")
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return nil, err
	}
	where, err := f.onCalls(dead)
	if err != nil {
		return nil, err
	}
	where.add("key >= ? AND key < ?", low, high)
	order, source := " ORDER BY key DESC", "calls NOT INDEXED"
	if f.OldestFirst {
		order = " ORDER BY key"
	}
	if kinds := f.onKinds(); len(kinds.terms) > 0 || f.State != "" || f.Denied {
		// SQLite leaves each kind's run of the index as soon as its keys fall
		// out of the page, so the cost does not depend on how long the runs are.
		source = "calls INDEXED BY calls_by_kind"
		where.add("kind IN (SELECT id FROM kinds WHERE "+kinds.String()+")", kinds.args...)
	}
	keys := fmt.Sprintf("SELECT key FROM %s WHERE %s%s LIMIT %d", source, where, order, size)
	return s.query(ctx, dead, "key IN ("+keys+")"+order, where.args...)
}

func (s *Store) query(ctx context.Context, dead []string, where string, args ...any) ([]Row, error) {
	rows, err := s.db.QueryContext(ctx, selectRows+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var out []Row
	for rows.Next() {
		var (
			r             Row
			rule          Rule
			ruleName      *string
			code, inFiles int
			host          string
			values        [3][]byte // in the order of parts
		)
		if err := rows.Scan(&r.key, &r.CallID, &code, &host, &r.Session, &r.Agent, &r.Workspace, &r.Tool, &r.Decision,
			&ruleName, &rule.File, &rule.Line, &r.Approver, &r.Summary, &r.Outcome, &inFiles, &r.Duration,
			&r.StdoutBytes, &r.StderrBytes, &values[0], &values[1], &values[2], &r.Client); err != nil {
			return nil, err
		}
		r.Time = time.UnixMicro(r.key / keysPerID).UTC()
		r.State, r.DurationMS = stateOf(code, host, dead), r.Duration.Milliseconds()
		if ruleName != nil {
			rule.Name, r.Rule = *ruleName, &rule
		}
		for i, p := range parts {
			p.load(&r, values[i])
			if inFiles&p.bit != 0 {
				r.Omitted = append(r.Omitted, p.name)
			}
		}
		out = append(out, r)
	}
	return out, rows.Err()
}

// complete reads the values that are in files.
func (s *Store) complete(row *Row) error {
	var gone []string
	for _, p := range parts {
		if !slices.Contains(row.Omitted, p.name) {
			continue
		}
		value, err := os.ReadFile(s.filePath(row.CallID, p.name))
		if errors.Is(err, fs.ErrNotExist) {
			gone = append(gone, p.name)
		} else if err != nil {
			return err
		}
		p.load(row, value)
	}
	row.Omitted = gone
	return nil
}

// deadHosts returns the hosts that have died and left rows running. Call it before
// reading rows. Otherwise a host that finishes its call and exits in between has
// that call reported as interrupted.
func (s *Store) deadHosts(ctx context.Context) ([]string, error) {
	if err := cmp.Or(s.checkFiles(), sqlitedb.CheckSchema(ctx, s.db, s.path, len(migrations))); err != nil {
		return nil, err
	}
	hosts, err := column[string](ctx, s.db, "SELECT DISTINCT host FROM "+runningCalls)
	return slices.DeleteFunc(hosts, func(host string) bool { return state.Alive(s.dir, host) }), err
}

// runningCalls finds the running rows through the index.
const runningCalls = "calls INDEXED BY calls_by_kind WHERE kind IN (SELECT id FROM kinds) AND state = 3"

func stateOf(code int, host string, dead []string) State {
	if code < 0 || code >= len(States) || States[code] == Running && slices.Contains(dead, host) {
		return Interrupted
	}
	return States[code]
}
