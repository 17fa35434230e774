package record

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"
)

// maxBuckets bounds the work of one histogram.
const maxBuckets = 1000

// Bucket counts the calls in one span of time.
type Bucket struct {
	Start time.Time `json:"start"`
	Allow int       `json:"allow"`
	Ask   int       `json:"ask"`
	// Deny counts the rows of [Row.Denied], whatever the policy decided.
	Deny int `json:"deny"`
	// Unjudged calls were refused before the policy saw them.
	Unjudged int `json:"unjudged"`
}

// Histogram counts the rows that f picks, by decision, in spans of step from
// f.Since, which must be set, to f.Until or the present. It ignores f's paging.
func (s *Store) Histogram(ctx context.Context, f Filter, step time.Duration) (buckets []Bucket, err error) {
	defer explain(&err, "count the calls")
	if f.Until.IsZero() {
		f.Until = time.Now()
	}
	if f.Since.IsZero() || step <= 0 || f.Until.Sub(f.Since)/step > maxBuckets {
		return nil, fmt.Errorf("a histogram needs a start, and a step that gives at most %d spans", maxBuckets)
	}
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return nil, err
	}
	calls, err := f.onCalls(dead)
	if err != nil {
		return nil, err
	}
	// Counting runs of the index reads only refused rows, and sorts nothing but the kinds.
	kinds := f.onKinds()
	inSpan := "SELECT count(*) FROM calls INDEXED BY calls_by_kind WHERE kind = kinds.id AND key >= ? AND key < ? AND "
	count, err := s.db.PrepareContext(ctx, fmt.Sprintf(`SELECT decision, sum((%[1]s%[2]s)), sum((%[1]sstate = 0 AND outcome = 'denied' AND %[2]s))
		FROM kinds WHERE %[3]s GROUP BY decision`, inSpan, calls, kinds))
	if err != nil {
		return nil, err
	}
	defer count.Close()
	low, high := f.keys()
	for start := f.Since; start.Before(f.Until); start = start.Add(step) {
		span := []any{max(keyAt(start), low), min(keyAt(start.Add(step)), high)}
		bucket := Bucket{Start: start}
		if err := bucket.fill(ctx, count, slices.Concat(span, calls.args, span, calls.args, kinds.args)); err != nil {
			return nil, err
		}
		buckets = append(buckets, bucket)
	}
	return buckets, nil
}

func (b *Bucket) fill(ctx context.Context, count *sql.Stmt, args []any) error {
	rows, err := count.QueryContext(ctx, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var decision string
		var n, denied int
		if err := rows.Scan(&decision, &n, &denied); err != nil {
			return err
		}
		b.Deny += denied
		n -= denied
		switch decision {
		case "allow":
			b.Allow = n
		case "ask":
			b.Ask = n
		case "deny":
			b.Deny += n
		default:
			b.Unjudged += n
		}
	}
	return rows.Err()
}

// Names returns the agents and the tools that the record has rows for, sorted.
func (s *Store) Names(ctx context.Context) (agents, tools []string, err error) {
	defer explain(&err, "read the record")
	agents, err = column[string](ctx, s.db, "SELECT DISTINCT agent FROM kinds ORDER BY 1")
	if err != nil {
		return nil, nil, err
	}
	tools, err = column[string](ctx, s.db, "SELECT DISTINCT tool FROM kinds ORDER BY 1")
	return agents, tools, err
}

// Revision returns a token that changes whenever a listing may have: when any
// host writes a row, or dies with one running. It is cheap enough to poll.
// Only tokens from one Store can be compared.
func (s *Store) Revision(ctx context.Context) (token string, err error) {
	defer explain(&err, "read the record")
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return "", err
	}
	s.watchMu.Lock()
	defer s.watchMu.Unlock()
	// SQLite counts changes per connection, and would drop one that is interrupted.
	if s.watch == nil {
		s.watch, err = s.db.Conn(ctx)
		if err != nil {
			return "", err
		}
	}
	var version int64
	err = s.watch.QueryRowContext(context.WithoutCancel(ctx), "PRAGMA data_version").Scan(&version)
	return fmt.Sprintf("%d.%d", version, len(dead)), err
}
