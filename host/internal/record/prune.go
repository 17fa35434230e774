package record

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/state"
)

// Limits bound the record. Zero is no bound.
type Limits struct {
	RetainDays int
	// MaxBytes covers the database and the files beside it.
	MaxBytes int64
	// Before also removes the calls that are older than it.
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
	Removed    int64 `json:"removed"`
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

// Prune removes the oldest calls until the record is within the limits, and
// gives their space back to the file system. Running calls are spared.
func (s *Store) Prune(ctx context.Context, limits Limits) (done Pruned, err error) {
	defer explain(&err, "prune the record")
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return done, err
	}
	if _, err := state.Hosts(s.dir); err != nil { // clears the entries of the dead
		return done, err
	}
	p := pruner{Store: s, limits: limits, dead: dead}
	if err := p.listFiles(); err != nil {
		return done, err
	}
	before := s.databaseBytes() + p.fileBytes
	if err := p.run(ctx); err != nil {
		return Pruned{Removed: p.removed}, err
	}
	after := s.databaseBytes() + p.fileBytes
	return Pruned{Removed: p.removed, FreedBytes: max(before-after, 0), Bytes: after}, nil
}

func (s *Store) databaseBytes() (total int64) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if info, err := os.Stat(s.path + suffix); err == nil {
			total += info.Size()
		}
	}
	return total
}

// pruner is one run of Prune.
type pruner struct {
	*Store
	limits    Limits
	dead      []string
	files     map[string][]fs.FileInfo // by call ID
	fileBytes int64
	removed   int64
}

func (p *pruner) run(ctx context.Context) error {
	for from := int64(0); ; {
		keys, err := p.pick(ctx, from)
		if err != nil {
			return err
		} else if len(keys) == 0 {
			break
		}
		list := strings.ReplaceAll(strings.Trim(fmt.Sprint(keys), "[]"), " ", ",")
		n, err := p.step(ctx, "DELETE FROM calls WHERE key IN ("+list+")")
		if err != nil {
			return err
		}
		p.removed += n
		from = keys[len(keys)-1] + 1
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
	return p.shrink(ctx)
}

// pick returns the next calls to remove, and removes their files at once: on a
// full disk that makes the room which deleting rows needs.
func (p *pruner) pick(ctx context.Context, from int64) (keys []int64, err error) {
	excess := int64(math.MinInt64)
	if p.limits.MaxBytes > 0 {
		var used int64
		if err := p.db.QueryRowContext(ctx, `SELECT (page_count - freelist_count) * page_size
			FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&used); err != nil {
			return nil, err
		}
		const logBytes = 40 << 10 // an emptied log, and its index
		excess = used + logBytes + p.fileBytes - p.limits.MaxBytes
	}
	rows, err := p.db.QueryContext(ctx, `SELECT key, call_id, state, host, ifnull(length(input), 0) + ifnull(length(effects), 0) +
		ifnull(length(result), 0) + ifnull(length(stdout), 0) + ifnull(length(stderr), 0) FROM calls WHERE key >= ? ORDER BY key`, from)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for cutoff := p.limits.cutoff(); len(keys) < pruneRows && rows.Next(); {
		var key, size int64
		var id, host string
		var code int
		if err := rows.Scan(&key, &id, &code, &host, &size); err != nil {
			return nil, err
		}
		if key >= cutoff && excess <= 0 {
			break
		} else if stateOf(code, host, p.dead) == Running {
			continue
		}
		keys = append(keys, key)
		excess = max(excess, 0) - rowBytes - size - p.removeFiles(id)
	}
	return keys, rows.Err()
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
	if p.removed == 0 && free < vacuumPages && !tight {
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

func (p *pruner) listFiles() error {
	entries, err := os.ReadDir(p.filesDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.files = map[string][]fs.FileInfo{}
	for _, entry := range entries {
		id, _, _ := strings.Cut(entry.Name(), ".")
		_, ours := firstKey(id)
		if info, err := entry.Info(); ours && err == nil {
			p.files[id] = append(p.files[id], info)
			p.fileBytes += info.Size()
		}
	}
	return nil
}

// removeFiles leaves a file that it cannot remove for a later run's removeOrphans.
func (p *pruner) removeFiles(id string) (freed int64) {
	for _, file := range p.files[id] {
		if err := os.Remove(filepath.Join(p.filesDir(), file.Name())); err == nil || errors.Is(err, fs.ErrNotExist) {
			freed += file.Size()
		}
	}
	delete(p.files, id)
	p.fileBytes -= freed
	return freed
}

// removeOrphans removes the files that have no row, as when a host died between
// writing the two. A fresh file may be about to get its row.
func (p *pruner) removeOrphans(ctx context.Context) error {
	exists, err := p.db.PrepareContext(ctx, "SELECT count(*) FROM calls WHERE "+byID)
	if err != nil {
		return err
	}
	defer exists.Close()
	for id, files := range p.files {
		if slices.ContainsFunc(files, func(f fs.FileInfo) bool { return time.Since(f.ModTime()) < time.Hour }) {
			continue
		}
		key, _ := firstKey(id)
		var rows int
		if err := exists.QueryRowContext(ctx, key, key+keysPerID, id).Scan(&rows); err != nil {
			return err
		} else if rows == 0 {
			p.removeFiles(id)
		}
	}
	return nil
}
