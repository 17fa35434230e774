package record

import (
	"context"
	"database/sql"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/internal/sqlitedb"
)

// How long the write-ahead log may get, in pages, before it is checkpointed.
// A checkpoint syncs, so it is kept from calls; but a process that opens the
// database alone reads the whole log.
const (
	idleLogPages   = 96   // in the background
	closedLogPages = 192  // by Close
	busyLogPages   = 4000 // by a call, when calls come without a pause
)

// idleDelay is the pause in calls after which upkeep starts.
const idleDelay = 200 * time.Millisecond

// upkeep runs a job in the background once writes have paused.
type upkeep struct {
	job    func(context.Context)
	ctx    context.Context
	cancel context.CancelFunc

	writes atomic.Int64 // since the job last ran
	mu     sync.Mutex   // orders schedule and stop
	busy   sync.WaitGroup
}

func (u *upkeep) init(job func(context.Context)) {
	u.job = job
	u.ctx, u.cancel = context.WithCancel(context.Background())
}

// schedule notes a write. All but the first of a burst cost one atomic add.
func (u *upkeep) schedule() {
	if u.writes.Add(1) > 1 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.ctx.Err() == nil {
		u.busy.Go(u.awaitPause)
	}
}

func (u *upkeep) awaitPause() {
	// A host that never pauses still has its limits to keep.
	const patience = 10 * time.Second
	for range patience / idleDelay {
		seen := u.writes.Load()
		select {
		case <-u.ctx.Done():
			return
		case <-time.After(idleDelay):
		}
		if u.writes.Load() == seen {
			break
		}
	}
	u.writes.Store(0)
	u.job(u.ctx)
}

func (u *upkeep) stop() {
	u.mu.Lock()
	u.cancel()
	u.mu.Unlock()
	u.busy.Wait()
}

// tidy is the store's upkeep.
func (s *Store) tidy(ctx context.Context) {
	s.flushWriter(idleLogPages)
	if limits := s.limits.Load(); limits != nil {
		_ = s.Maintain(ctx, *limits) // the host's own next Maintain reports it
	}
}

// logLength returns the number of pages in the log, or 0 if it cannot be told.
func logLength(conn *sql.Conn) (pages int) {
	var ignored int
	_ = conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(NOOP)").Scan(&ignored, &pages, &ignored)
	return pages
}

// checkpoint moves the log into the database, as far as readers allow.
func (s *Store) checkpoint(ctx context.Context, mode string) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Writers wait for as long as a truncating checkpoint waits for readers.
	const setTimeout = "PRAGMA busy_timeout = %d;"
	defer conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprintf(setTimeout, sqlitedb.BusyTimeout.Milliseconds())) //nolint:errcheck // sets a number in memory
	if _, err := conn.ExecContext(ctx, fmt.Sprintf(setTimeout+"PRAGMA wal_checkpoint(%s)", 50, mode)); err != nil {
		return err
	}
	// The next write starts the log afresh, and syncs to do so. This one, which
	// changes nothing, spares a call that wait.
	_, err = conn.ExecContext(ctx, "PRAGMA application_id = 0")
	return err
}
