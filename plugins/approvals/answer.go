package approvals

import (
	"context"
	"database/sql"

	"github.com/errand/errand/sdk"
)

// maxNote bounds a note, which goes into a model's context.
const maxNote = 4096

// Answer implements [sdk.Queue].
func (q *queue) Answer(_ context.Context, id string, answer sdk.Answer) (grant *sdk.Grant, err error) {
	if len(answer.Note) > maxNote {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the note has %d bytes, and may have %d", len(answer.Note), maxNote)
	}
	err = q.update(func(t *tx) {
		owner := q.ownerID()
		claim(t, id, owner)
		request, ok := requestByID(t, id)
		if !ok {
			t.fail(missing(t, id))
			return
		}
		if answer.Approve {
			grant = remember(t, request, answer)
		}
		deliver(t, request, answer, grant, owner)
	})
	if err != nil {
		return nil, err
	}
	return grant, nil
}

// claim makes a request that of the owner's waiting call, if it has one. Each host
// runs its own process of this plugin, so a client's user answers for that client's
// session, and not for another that made the same call later.
func claim(t *tx, id, owner string) {
	var session string
	if t.get(into{&session}, `SELECT session FROM waiters WHERE request = ? AND owner = ? ORDER BY seq DESC`, id, owner) {
		t.exec(`UPDATE requests SET session = ?, owner = ? WHERE id = ?`, session, owner, id)
	}
}

// deliver hands an answer to the calls that wait, or keeps it for the one that
// comes back, and takes the request out of the queue. Waiters that it leaves
// without an answer ask again. Those of owner come first.
func deliver(t *tx, request sdk.ApprovalRequest, answer sdk.Answer, grant *sdk.Grant, owner string) {
	state, limit := sdk.Denied, -1
	if answer.Approve {
		state = sdk.Approved
	}
	var session string
	var grantID sql.NullString
	if grant != nil {
		// A kept answer holds only in its grant's session, and is deleted with the grant.
		session, grantID = grant.SessionID, sql.NullString{String: grant.ID, Valid: true}
	} else if answer.Approve {
		limit = 1
	}

	handed := t.exec(`
		UPDATE waiters SET state = ?1, approver = ?2, note = ?3
		WHERE seq IN (SELECT seq FROM waiters WHERE request = ?4 AND ?5 IN ('', session) ORDER BY owner = ?7 DESC, seq LIMIT ?6)`,
		state.String(), answer.Approver, answer.Note, request.ID, session, limit, owner)
	if !handed || limit < 0 {
		t.exec(`
			INSERT INTO answers (request, fingerprint, session, grant_id, state, approver, note, expires)
			SELECT id, fingerprint, ?, ?, ?, ?, ?, ? FROM requests WHERE id = ? AND parked`,
			session, grantID, state.String(), answer.Approver, answer.Note,
			t.now+request.Expires.Sub(request.Created).Milliseconds(), request.ID)
	}
	t.removeRequests(`id = ?`, request.ID)
}

func missing(t *tx, id string) error {
	var state, approver string
	if t.get(into{&state, &approver}, `SELECT state, approver FROM answers WHERE request = ?`, id) {
		return sdk.Errorf(sdk.CodeConflict, "request %s has already been %s by %s", id, state, approver)
	}
	return sdk.Errorf(sdk.CodeNotFound, "no request %q is waiting: it may have been answered or withdrawn, or have expired", id)
}
