package record

import (
	"context"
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
	idleLogPages   = 96    // in the background
	closedLogPages = 192   // by Close
	busyLogPages   = 3000  // holding up writers, who would else keep ahead of it for good
	maxLogPages    = 16000 // by a call, should all that fall behind
)

// idleDelay is the pause in calls after which upkeep starts.
const idleDelay = 200 * time.Millisecond

// busyWrites is how many writes start it without a pause, so that little is
// left to sync when calls have to wait for a checkpoint.
const busyWrites = 400

// upkeep runs a job in the background once writes have paused.
type upkeep struct {
	job    func(context.Context)
	ctx    context.Context
	cancel context.CancelFunc

	writes atomic.Int64 // that the job has not seen; run is active while there are any
	hurry  chan struct{}
	mu     sync.Mutex // orders schedule and stop
	busy   sync.WaitGroup
}

func (u *upkeep) init(job func(context.Context)) {
	u.job, u.hurry = job, make(chan struct{}, 1)
	u.ctx, u.cancel = context.WithCancel(context.Background())
}

// schedule notes a write. All but the first of a burst cost one atomic add.
func (u *upkeep) schedule() {
	switch u.writes.Add(1) {
	case 1:
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.ctx.Err() == nil {
			u.busy.Go(u.run)
		}
	case busyWrites:
		select {
		case u.hurry <- struct{}{}:
		default:
		}
	}
}

func (u *upkeep) run() {
	for {
		u.awaitPause()
		if u.ctx.Err() != nil {
			return
		}
		seen := u.writes.Load()
		u.job(u.ctx)
		if u.writes.Add(-seen) == 0 {
			return
		}
	}
}

func (u *upkeep) awaitPause() {
	// A host that never pauses still has its limits to keep.
	const patience = 10 * time.Second
	for range patience / idleDelay {
		seen := u.writes.Load()
		if seen >= busyWrites {
			return
		}
		select {
		case <-u.ctx.Done():
			return
		case <-u.hurry:
		case <-time.After(idleDelay):
			if u.writes.Load() == seen {
				return
			}
		}
	}
}

func (u *upkeep) stop() {
	u.mu.Lock()
	u.cancel()
	u.mu.Unlock()
	u.busy.Wait()
}

// tidy is the store's upkeep.
func (s *Store) tidy(ctx context.Context) {
	if limits := s.limits.Load(); limits != nil {
		_ = s.Maintain(ctx, *limits) // the host's own next Maintain reports it
	} else {
		s.flushWriter(idleLogPages)
	}
}

// logLength returns the number of pages in the log, or 0 if it cannot be told.
func logLength(conn *sqlitedb.Direct) int {
	row, err := conn.Row("PRAGMA wal_checkpoint(NOOP)")
	if err != nil {
		return 0
	}
	pages, _ := row[1].(int64)
	return int(pages)
}

// checkpoint moves the log into the database, as far as readers allow, in each
// of SQLite's modes in turn. PASSIVE goes first, to do the bulk without holding
// up writers.
func (s *Store) checkpoint(ctx context.Context, modes ...string) error {
	s.checkpointMu.Lock() // SQLite would give up on the second of two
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
	// The next write starts the log afresh, and syncs to do so. This one, which
	// changes nothing, spares a call that wait.
	_, err = conn.ExecContext(ctx, "PRAGMA application_id = 0")
	return err
}
