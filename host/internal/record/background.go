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

// How long the write-ahead log may get, in pages, before it is checkpointed. A
// checkpoint syncs the disk, which a call should not wait for. But the log must
// stay short, because the first process to open the database reads all of it.
const (
	idleLogPages   = 96    // checkpoint in the background
	closedLogPages = 192   // checkpoint in Close
	busyLogPages   = 3000  // block writers, since the log never restarts while they keep adding to it
	maxLogPages    = 16000 // checkpoint within a call, as the last resort
)

// idleDelay is the pause in calls after which the background job starts.
const idleDelay = 200 * time.Millisecond

// busyWrites is how many writes start it without a pause, so that little is
// left to sync when calls have to wait for a checkpoint.
const busyWrites = 400

// background runs a job in the background once writes have paused.
type background struct {
	job    func(context.Context)
	ctx    context.Context
	cancel context.CancelFunc

	writes atomic.Int64 // that the job has not seen; run is active while there are any
	runNow chan struct{}
	mu     sync.Mutex // orders noteWrite and stop
	busy   sync.WaitGroup
}

func (b *background) init(job func(context.Context)) {
	b.job, b.runNow = job, make(chan struct{}, 1)
	b.ctx, b.cancel = context.WithCancel(context.Background())
}

// noteWrite schedules the job. All but the first of a burst cost one atomic add.
func (b *background) noteWrite() {
	switch b.writes.Add(1) {
	case 1:
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.ctx.Err() == nil {
			b.busy.Go(b.run)
		}
	case busyWrites:
		select {
		case b.runNow <- struct{}{}:
		default:
		}
	}
}

func (b *background) run() {
	for {
		b.awaitPause()
		if b.ctx.Err() != nil {
			return
		}
		seen := b.writes.Load()
		b.job(b.ctx)
		if b.writes.Add(-seen) == 0 {
			return
		}
	}
}

func (b *background) awaitPause() {
	// A host that never pauses must still prune.
	const maxDelay = 10 * time.Second
	for range maxDelay / idleDelay {
		seen := b.writes.Load()
		if seen >= busyWrites {
			return
		}
		select {
		case <-b.ctx.Done():
			return
		case <-b.runNow:
		case <-time.After(idleDelay):
			if b.writes.Load() == seen {
				return
			}
		}
	}
}

func (b *background) stop() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.busy.Wait()
}

// afterWrites is the store's background job.
func (s *Store) afterWrites(ctx context.Context) {
	limits := s.limits.Load()
	if limits != nil {
		_ = s.Maintain(ctx, *limits) // the host's own next Maintain reports it
	} else {
		s.flushWriter(idleLogPages)
	}
}

// logLength returns the number of pages in the log, or 0 if it cannot be told.
func logLength(conn *sql.Conn) (pages int) {
	_ = conn.QueryRowContext(context.Background(), "PRAGMA wal_checkpoint(NOOP)").Scan(new(int), &pages, new(int))
	return pages
}

// checkpoint moves the log into the database, as far as readers allow, in each
// of SQLite's modes in turn. PASSIVE goes first, to do the bulk without holding
// up writers.
func (s *Store) checkpoint(ctx context.Context, modes ...string) error {
	s.checkpointMu.Lock() // SQLite fails a checkpoint while another runs
	defer s.checkpointMu.Unlock()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// Writers wait for as long as the other modes wait for readers.
	const setTimeout = "PRAGMA busy_timeout = %d;"
	defer conn.ExecContext(context.WithoutCancel(ctx), fmt.Sprintf(setTimeout, sqlitedb.BusyTimeout.Milliseconds())) //nolint:errcheck // sets a number in memory
	for _, mode := range modes {
		if _, err := conn.ExecContext(ctx, fmt.Sprintf(setTimeout+"PRAGMA wal_checkpoint(%s)", 50, mode)); err != nil {
			return err
		}
	}
	// The first write after a checkpoint restarts the log, which syncs the disk.
	// This write changes nothing, and is made so that no call has to be the first.
	_, err = conn.ExecContext(ctx, "PRAGMA application_id = 0")
	return err
}
