package approvals

import (
	"context"
	"errors"
	"time"

	"github.com/errand/errand/sdk"
)

// leaseTime is how long an approver may be silent and still count as attached.
const leaseTime = 5 * time.Second

// Watch implements [sdk.Queue].
func (q *queue) Watch(ctx context.Context, renewed <-chan struct{}, send func([]sdk.ApprovalRequest) error) (err error) {
	lease := newID()
	renew := func(t *tx) {
		t.execSilently(`INSERT OR REPLACE INTO leases (id, owner, expires) VALUES (?, ?, ?)`, lease, q.own(t), t.now+leaseTime.Milliseconds())
	}
	if err := q.update(renew); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, q.update(func(t *tx) { t.exec(`DELETE FROM leases WHERE id = ?`, lease) }))
	}()

	sent, due := "nothing", false
	for {
		changed := q.notifier.next()
		var current string
		var requests []sdk.ApprovalRequest
		if err := q.update(func(t *tx) {
			if due {
				renew(t)
			}
			// Requests can be large, so they are read only when they differ.
			t.get(into{&current}, `SELECT coalesce(group_concat(id || session || (owner IS NULL) || (`+callerLeft+`), ' ' ORDER BY seq), '') FROM requests`)
			if current != sent {
				requests = requestsWhere(t, "")
			}
		}); err != nil {
			return err
		}
		if current != sent {
			if err := send(requests); err != nil {
				return err
			}
		}
		sent, due = current, false
		select {
		case <-changed:
		case <-renewed:
			due = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// attached reports whether any approver holds a lease.
func attached(t *tx) bool {
	return t.get(into{new(string)}, `SELECT id FROM leases WHERE expires > ?`, t.now)
}
