package record

import (
	"context"
	"math"
	"slices"
	"sync"
	"time"
)

// blockRows is the most rows in a block, and so what one new call makes the cache
// read again.
const blockRows = 4096

// sessionCache sums up the sessions in each block of consecutive rows. The table
// has no index by session, which every call would have to update, so the first
// use reads all of it. Later ones read only the blocks that have changed.
type sessionCache struct {
	mu sync.Mutex
	// blocks are in order. Each starts where the one before it ends, and together
	// they cover every key.
	blocks []block
}

type block struct {
	end      int64 // the first key past the block
	summed   bool
	version  blockVersion
	sessions []Session // as far as this block's rows tell
}

// blockVersion changes when a row is added or removed, and when a call ends or
// loses its host. Nothing else changes a sum, and the index alone can tell it.
type blockVersion struct{ rows, checksum, running int64 }

const (
	// checksumSQL takes remainders, since a sum of whole keys would overflow.
	checksumSQL = "ifnull(sum(key % 1000000007), 0)"
	// liveSQL takes a [jsonList] of the hosts that have died.
	liveSQL = "state = 3 AND NOT " + orphaned

	blockVersionSQL = `
	SELECT (SELECT count(*) FROM calls INDEXED BY calls_by_kind
		WHERE kind IN (SELECT id FROM kinds) AND ` + liveSQL + ` AND key >= ?2 AND key < ?3), count(*), ` + checksumSQL + `
	FROM calls INDEXED BY calls_by_kind
	WHERE kind IN (SELECT id FROM kinds) AND state IN (0, 1, 2, 3) AND key >= ?2 AND key < ?3`

	sumBlockSQL = `
	SELECT s.session, client, agent, workspace, first, last, s.calls, refused, failed, checksum, running
	FROM (SELECT session, min(key) AS first, max(key) AS last, count(*) AS calls, sum(state = 0) AS refused,
			sum(` + failedSQL + `) AS failed, ` + checksumSQL + ` AS checksum, sum(` + liveSQL + `) AS running
		FROM (SELECT key, session, state, outcome, host FROM calls WHERE key >= ? AND key < ? ORDER BY key LIMIT ?)
		GROUP BY session) AS s
	JOIN calls ON key = last JOIN kinds ON id = kind`
)

// allSessions returns every session in the record, by ID.
func (s *Store) allSessions(ctx context.Context) (map[string]Session, error) {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	if err := s.refreshBlocks(ctx); err != nil {
		return nil, err
	}
	all := map[string]Session{}
	for _, b := range s.sessions.blocks {
		for _, session := range b.sessions {
			if earlier, ok := all[session.ID]; ok {
				session.Started = earlier.Started
				session.Calls += earlier.Calls
				session.Refused += earlier.Refused
				session.Failed += earlier.Failed
			}
			all[session.ID] = session
		}
	}
	return all, nil
}

// refreshBlocks sums up the blocks that are new or have changed. If it is
// interrupted, those that it has done stay done.
func (s *Store) refreshBlocks(ctx context.Context) error {
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return err
	}
	c := &s.sessions
	if c.blocks == nil {
		c.blocks = []block{{end: math.MaxInt64}}
	}
	start := int64(0)
	for i := 0; i < len(c.blocks); i++ {
		old := c.blocks[i]
		current, err := s.refreshBlock(ctx, start, old, jsonList(dead))
		if err != nil {
			return err
		}
		c.blocks[i] = current
		if current.end < old.end {
			c.blocks = slices.Insert(c.blocks, i+1, block{end: old.end})
		}
		start = current.end
	}
	// The next block takes over the keys of one that pruning has emptied.
	c.blocks = slices.DeleteFunc(c.blocks, func(b block) bool { return b.version.rows == 0 && b.end != math.MaxInt64 })
	return nil
}

// refreshBlock returns b as the record now has it, which ends sooner if it has
// grown past blockRows.
func (s *Store) refreshBlock(ctx context.Context, start int64, b block, dead string) (block, error) {
	if b.summed {
		var now blockVersion
		err := s.db.QueryRowContext(ctx, blockVersionSQL, dead, start, b.end).Scan(&now.running, &now.rows, &now.checksum)
		if err != nil || now == b.version {
			return b, err
		}
	}
	return s.sumBlock(ctx, start, b.end, dead)
}

func (s *Store) sumBlock(ctx context.Context, start, end int64, dead string) (block, error) {
	rows, err := s.db.QueryContext(ctx, sumBlockSQL, dead, dead, start, end, blockRows)
	if err != nil {
		return block{}, err
	}
	defer rows.Close()
	b := block{end: end, summed: true}
	var lastKey int64
	for rows.Next() {
		var session Session
		var first, last, checksum, running int64
		err := rows.Scan(&session.ID, &session.Client, &session.Agent, &session.Workspace, &first, &last,
			&session.Calls, &session.Refused, &session.Failed, &checksum, &running)
		if err != nil {
			return block{}, err
		}
		session.Started, session.LastCall = time.Unix(0, first), time.Unix(0, last)
		b.sessions = append(b.sessions, session)
		b.version.rows += session.Calls
		b.version.checksum += checksum
		b.version.running += running
		lastKey = max(lastKey, last)
	}
	if b.version.rows == blockRows {
		b.end = lastKey + 1
	}
	return b, rows.Err()
}
