package approvals

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/sdk"
)

// The bounds of the queue. Its bytes must fit in one message to the host.
const (
	maxPerAgent = 256
	maxRequests = 1024
	maxBytes    = 96 << 20
)

// recheckEvery is how often a waiting call checks for what sends no notification:
// an expiry, and the death of a process.
const recheckEvery = 250 * time.Millisecond

// waiter is one call, from its Ask to its outcome.
type waiter struct {
	*queue
	ask *sdk.Ask
	id  string
	// request is the id of the request that it waits for, once there is one.
	request string
}

// Decide implements [sdk.Approver].
func (q *queue) Decide(ctx context.Context, ask *sdk.Ask) (outcome sdk.Outcome, err error) {
	w := &waiter{queue: q, ask: ask, id: newID()}
	defer func() {
		if err != nil && w.request != "" {
			// With no waiter left, the request goes too, unless it is parked.
			err = errors.Join(err, q.update(func(t *tx) {
				w.leave(t)
				q.sweep(t)
			}))
		}
	}()

	var changed <-chan struct{}
	for {
		// The context is read once, or a cancellation that came in between
		// would pass for the end of the wait, and leave the request parked.
		ended := context.Cause(ctx)
		if ended != nil && !errors.Is(ended, sdk.ErrWaitOver) {
			return sdk.Outcome{}, ended
		}
		var joined *sdk.ApprovalRequest
		var done bool
		err := q.update(func(t *tx) { outcome, joined, done = w.step(t, ended == nil) })
		if err != nil {
			return sdk.Outcome{}, err
		}
		if joined != nil {
			w.request = joined.ID
			if err := ask.Queued(*joined); err != nil {
				return sdk.Outcome{}, err
			}
		}
		if done {
			return outcome, nil
		}
		// Watching starts only once a call has to wait. The first round then checks
		// again without waiting, for a change that came before the watch.
		if changed != nil {
			select {
			case <-changed:
			case <-ctx.Done():
			case <-time.After(recheckEvery):
			}
		}
		changed = q.notifier.next()
	}
}

// step takes the call's outcome if it has one, and otherwise sees that it is in
// the queue. joined is the request if it is a new one to the call. A call that
// cannot wait, or has nobody to wait for, is done and leaves its request parked:
// still in the queue, for the same call to get its answer later.
func (w *waiter) step(t *tx, canWait bool) (outcome sdk.Outcome, joined *sdk.ApprovalRequest, done bool) {
	var request sql.NullString
	var state string
	t.get(into{&request, &state, &outcome.Approver, &outcome.Note}, `SELECT request, state, approver, note FROM waiters WHERE id = ?`, w.id)
	if !request.Valid {
		w.leave(t)
		outcome.State = stateNamed(state)
		if outcome.State != sdk.Pending {
			return outcome, nil, true
		}
		// The call is new, or an identical one has taken the approval.
		if outcome, ok := w.takeAnswer(t); ok {
			return outcome, nil, true
		}
		joined = w.join(t)
		request.String = joined.ID
	}
	if canWait && !w.ask.NoWait && (w.ask.Attended || attached(t)) {
		return sdk.Outcome{}, joined, false
	}
	t.exec(`UPDATE requests SET parked = 1 WHERE id = ?`, request.String)
	w.leave(t)
	return sdk.Outcome{}, joined, true
}

func (w *waiter) leave(t *tx) { t.execSilently(`DELETE FROM waiters WHERE id = ?`, w.id) }

// takeAnswer uses up the answer that was kept for this call, if there is one.
func (w *waiter) takeAnswer(t *tx) (outcome sdk.Outcome, ok bool) {
	var state string
	ok = t.get(into{&outcome.RequestID, &state, &outcome.Approver, &outcome.Note}, `
		DELETE FROM answers
		WHERE rowid = (SELECT min(rowid) FROM answers WHERE fingerprint = ? AND session IN ('', ?))
		RETURNING request, state, approver, note`, w.ask.Request.Fingerprint, w.ask.Request.SessionID)
	outcome.State = stateNamed(state)
	return outcome, ok
}

// join makes the call a waiter of the request with its fingerprint, which it
// adds if there is none.
func (w *waiter) join(t *tx) *sdk.ApprovalRequest {
	asked, owner := w.ask.Request, w.own(t)
	var id string
	if t.get(into{&id}, `SELECT id FROM requests WHERE fingerprint = ?`, asked.Fingerprint) {
		// The caller has come back, so canceling its call withdraws the request again.
		t.exec(`UPDATE requests SET session = ?, owner = ?, parked = 0 WHERE id = ?`, asked.SessionID, owner, id)
	} else {
		id = enqueue(t, asked, owner)
	}
	t.exec(`INSERT INTO waiters (id, request, session, owner) VALUES (?, ?, ?, ?)`, w.id, id, asked.SessionID, owner)
	request, _ := requestByID(t, id)
	return &request
}

func enqueue(t *tx, request sdk.ApprovalRequest, owner string) string {
	request.ID = newID()
	body, err := proto.Marshal(convert.ApprovalRequestToProto(request))
	t.fail(err)
	var all, ofAgent, bytes int
	t.get(into{&all, &ofAgent, &bytes}, `SELECT count(*), count(*) FILTER (WHERE agent = ?), coalesce(sum(size), 0) FROM requests`, request.Agent)
	if all >= maxRequests || ofAgent >= maxPerAgent || bytes+len(body) > maxBytes {
		t.fail(sdk.Errorf(sdk.CodeUnavailable,
			"the queue is full, with %d requests of %d MiB: ask the operator to answer some (`errand approvals watch`)", all, bytes>>20))
	}
	t.exec(`INSERT INTO requests (id, fingerprint, agent, session, owner, expires, size) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		request.ID, request.Fingerprint, request.Agent, request.SessionID, owner, request.Expires.UnixMilli(), len(body))
	t.exec(`INSERT INTO bodies (request, body) VALUES (?, ?)`, request.ID, body)
	return request.ID
}

func stateNamed(name string) sdk.OutcomeState {
	for _, state := range []sdk.OutcomeState{sdk.Approved, sdk.Denied, sdk.Expired} {
		if name == state.String() {
			return state
		}
	}
	return sdk.Pending
}
