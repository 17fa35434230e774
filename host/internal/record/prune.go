package record

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/sqlitedb"
)

// Limits bound the record. Zero is no bound.
type Limits struct {
	RetainDays int
	// MaxBytes covers the database and the files beside it.
	MaxBytes int64
	// Before also removes the calls that are older than it, and has Prune make sure
	// that no copy of them stays in the files.
	Before time.Time
}

// cutoff returns the lowest key that is young enough to keep.
func (l Limits) cutoff() int64 {
	key := keyAt(l.Before)
	if l.RetainDays > 0 {
		const forever = 1000 * 365 // more would overflow
		key = max(key, keyAt(time.Now().AddDate(0, 0, -min(l.RetainDays, forever))))
	}
	return key
}

// Pruned is what [Store.Prune] did.
type Pruned struct {
	Removed int64 `json:"removed"`
	// Trimmed counts the calls that lost their output or long values, but kept their row.
	Trimmed    int64 `json:"trimmed"`
	FreedBytes int64 `json:"freed_bytes"`
	// Bytes is the size of the record afterward.
	Bytes int64 `json:"bytes"`
}

// Pruning goes in steps so small that no call waits long for the write lock.
const (
	pruneRows   = 256
	vacuumPages = 256
	stepPause   = 3 * time.Millisecond // longer than any waiting writer sleeps
)

// rebuildBytes is the largest database that an operator's prune rewrites whole.
// Calls wait while it does.
const rebuildBytes = 64 << 20

// Prune brings the record within the limits, and gives the space back to the file
// system. Calls that are too old go whole. To make room it drops old output first,
// then long inputs, and only then rows. Running calls are spared.
func (s *Store) Prune(ctx context.Context, limits Limits) (done Pruned, err error) {
	defer explain(&err, "prune the record")
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return done, err
	}
	if _, err := state.Hosts(s.dir); err != nil { // clears the entries of the dead
		return done, err
	}
	p := pruner{Store: s, limits: limits, dead: dead, trimmed: map[string]bool{}}
	if err := p.listFiles(); err != nil {
		return done, err
	}
	before := s.databaseBytes() + p.fileBytes
	if err := p.run(ctx); err != nil {
		return Pruned{Removed: p.removed}, err
	}
	after := s.databaseBytes() + p.fileBytes
	return Pruned{Removed: p.removed, Trimmed: int64(len(p.trimmed)), FreedBytes: max(before-after, 0), Bytes: after}, nil
}

func (s *Store) databaseBytes() int64 {
	return fileSize(s.path) + fileSize(s.path+"-wal") + fileSize(s.path+"-shm")
}

// fileSize is zero for a file that is not there.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// pruner is one run of Prune.
type pruner struct {
	*Store
	limits    Limits
	dead      []string
	files     map[string][]fs.FileInfo // by call ID
	fileBytes int64
	removed   int64
	trimmed   map[string]bool // by call ID
}

// A pass frees one kind of data, from the oldest call on.
type pass struct {
	// files are the extensions of the files that it removes.
	files []string
	// size is an SQL expression for the bytes that it frees in a row.
	size string
	// trim is the SQL assignment that frees them. Without one the row is removed.
	trim string
}

// A trimmed value gets its bit in in_files, and reads as omitted since it has no
// file. Values of up to 1 KiB, such as the message of a denial, stay with their row.
var (
	dropOutput = pass{
		files: []string{Stdout, Stderr, resultPart.name},
		size:  "ifnull(length(stdout), 0) + ifnull(length(stderr), 0) + iif(length(result) > 1024, length(result), 0)",
		trim: `stdout = NULL, stderr = NULL, result = iif(length(result) > 1024, NULL, result),
			in_files = in_files | iif(length(result) > 1024, 4, 0)`,
	}
	dropInput = pass{
		files: []string{inputPart.name, effectsPart.name},
		size:  "iif(length(input) > 1024, length(input), 0) + iif(length(effects) > 1024, length(effects), 0)",
		trim: `input = iif(length(input) > 1024, NULL, input), effects = iif(length(effects) > 1024, NULL, effects),
			in_files = in_files | iif(length(input) > 1024, 1, 0) | iif(length(effects) > 1024, 2, 0)`,
	}
	dropRows = pass{
		files: slices.Concat(dropOutput.files, dropInput.files),
		size:  fmt.Sprint(rowBytes, " + ifnull(length(input), 0) + ifnull(length(effects), 0) + ifnull(length(result), 0)"),
	}
)

func (p *pruner) run(ctx context.Context) error {
	if err := p.runPass(ctx, dropRows, p.limits.cutoff(), 0); err != nil {
		return err
	}
	for _, pass := range []pass{dropOutput, dropInput, dropRows} {
		if err := p.runPass(ctx, pass, 0, p.limits.MaxBytes); err != nil {
			return err
		}
	}
	for _, host := range p.dead {
		if _, err := p.step(ctx, "UPDATE calls SET state = ? WHERE key IN (SELECT key FROM "+runningCalls+" AND host = ?)",
			Interrupted.code(), host); err != nil {
			return err
		}
	}
	if err := p.removeOrphans(ctx); err != nil {
		return err
	}
	if err := p.shrink(ctx); err != nil || p.limits.Before.IsZero() {
		return err
	}
	return sqlitedb.EraseDeleted(ctx, p.db, p.databaseBytes() <= rebuildBytes)
}

// runPass applies a pass to the calls with a key below cutoff, and to later ones
// for as long as the record is larger than maxBytes, if that is not zero.
func (p *pruner) runPass(ctx context.Context, pass pass, cutoff, maxBytes int64) error {
	for from := int64(0); ; {
		excess, err := p.bytesOver(ctx, maxBytes)
		if err != nil {
			return err
		}
		keys, err := p.pick(ctx, pass, from, cutoff, excess)
		if err != nil || len(keys) == 0 {
			return err
		}
		list, _ := json.Marshal(keys) // numbers always encode
		picked := " WHERE key IN (" + strings.Trim(string(list), "[]") + ")"
		if pass.trim != "" {
			err = p.trim(ctx, pass.trim, picked)
		} else {
			var removed int64
			removed, err = p.step(ctx, "DELETE FROM calls"+picked)
			p.removed += removed
		}
		if err != nil {
			return err
		}
		from = keys[len(keys)-1] + 1
	}
}

// bytesOver returns how far the record would be past maxBytes once its free pages
// are given back. It is zero if maxBytes is.
func (p *pruner) bytesOver(ctx context.Context, maxBytes int64) (int64, error) {
	if maxBytes == 0 {
		return 0, nil
	}
	// The log is emptied, but its index keeps its size while the database is open.
	const emptiedLog = 8 << 10
	logBytes := emptiedLog + fileSize(p.path+"-shm")
	var used int64
	err := p.db.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used)
	return used + logBytes + p.fileBytes - maxBytes, err
}

// pick returns the next rows for a pass to change, and removes the calls' files at
// once: on a full disk that makes the room which changing rows needs.
func (p *pruner) pick(ctx context.Context, pass pass, from, cutoff, excess int64) (keys []int64, err error) {
	rows, err := p.db.QueryContext(ctx, "SELECT key, call_id, state, host, "+pass.size+" FROM calls WHERE key >= ? ORDER BY key", from)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for len(keys) < pruneRows && rows.Next() {
		var key, inRow int64
		var id, host string
		var code int
		if err := rows.Scan(&key, &id, &code, &host, &inRow); err != nil {
			return nil, err
		}
		if key >= cutoff && excess <= 0 {
			break
		}
		if stateOf(code, host, p.dead) == Running {
			continue
		}
		if inRow > 0 {
			keys = append(keys, key)
		}
		freed := inRow + p.removeFiles(id, pass.files)
		excess -= freed
		if pass.trim == "" {
			delete(p.trimmed, id)
		} else if freed > 0 {
			p.trimmed[id] = true
		}
	}
	return keys, rows.Err()
}

// trim applies an assignment to the picked rows. It also deletes and inserts them
// again, because SQLite merges pages after a deletion but not after an update.
func (p *pruner) trim(ctx context.Context, assignment, picked string) error {
	defer time.Sleep(stepPause)
	tx, err := p.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // does nothing after Commit
	_, err = tx.ExecContext(ctx, "UPDATE calls SET "+assignment+picked+
		"; CREATE TEMP TABLE trimmed AS SELECT * FROM calls"+picked+
		"; DELETE FROM calls"+picked+
		"; INSERT INTO calls SELECT * FROM trimmed; DROP TABLE trimmed")
	if err != nil {
		return err
	}
	return tx.Commit()
}

// step runs one write, then lets the calls that waited for it go first.
func (p *pruner) step(ctx context.Context, query string, args ...any) (changed int64, err error) {
	done, err := p.db.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	time.Sleep(stepPause)
	return done.RowsAffected()
}

// shrink gives the database's free pages back, and empties the log.
func (p *pruner) shrink(ctx context.Context) error {
	var free int
	if err := p.db.QueryRowContext(ctx, "PRAGMA freelist_count").Scan(&free); err != nil {
		return err
	}
	tight := p.limits.MaxBytes > 0 && p.databaseBytes()+p.fileBytes > p.limits.MaxBytes
	if p.removed == 0 && len(p.trimmed) == 0 && free < vacuumPages && !tight {
		return nil
	}
	if _, err := p.step(ctx, "DELETE FROM kinds WHERE NOT EXISTS (SELECT 1 FROM calls WHERE kind = kinds.id)"); err != nil {
		return err
	}
	for ; free > 0; free -= vacuumPages {
		if _, err := p.step(ctx, fmt.Sprintf("PRAGMA incremental_vacuum(%d)", vacuumPages)); err != nil {
			return err
		}
	}
	return p.checkpoint(ctx, "PASSIVE", "TRUNCATE")
}
