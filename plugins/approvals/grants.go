package approvals

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/errand/errand/sdk"
)

// remember saves what an approval's scope calls for, if anything.
func remember(t *tx, request sdk.ApprovalRequest, answer sdk.Answer) *sdk.Grant {
	proposal := request.Exact
	if answer.Widen {
		proposal = request.Widened
	}
	switch {
	case answer.Scope == sdk.ScopeOnce && answer.Widen:
		t.fail(sdk.Errorf(sdk.CodeInvalidArgument, "only a remembered approval can be widened: give the scope session or always"))
		return nil
	case answer.Scope == sdk.ScopeOnce:
		return nil
	case request.Exact == nil:
		t.fail(sdk.Errorf(sdk.CodeInvalidArgument, "request %s cannot be remembered, because %s", request.ID, whyNotRemembered(request)))
		return nil
	case proposal == nil:
		t.fail(sdk.Errorf(sdk.CodeInvalidArgument, "request %s cannot be widened: approve it exactly, or write an allow rule", request.ID))
		return nil
	case answer.Scope == sdk.ScopeSession && request.SessionEnded:
		return nil
	}

	var session string
	var owner sql.NullString
	if answer.Scope == sdk.ScopeSession {
		t.get(into{&session, &owner}, `SELECT session, owner FROM requests WHERE id = ?`, request.ID)
	}
	// Saving the same twice would leave it in force after it is revoked.
	const same = `WHERE agent = ? AND workspace = ? AND session = ? AND data = ?`
	key := []any{request.Agent, []byte(request.Workspace), session, proposal.Data}
	if len(grantsWhere(t, same, key...)) == 0 {
		t.exec(`
			INSERT INTO grants (agent, workspace, session, data, id, owner, description, widened, approver, created)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			append(key, newID(), owner, proposal.Description, answer.Widen, answer.Approver, t.now)...)
	}
	if saved := grantsWhere(t, same, key...); len(saved) > 0 {
		return &saved[0]
	}
	return nil
}

// whyNotRemembered gives the cause, and the way out, for a request with no proposal.
func whyNotRemembered(request sdk.ApprovalRequest) string {
	if slices.ContainsFunc(request.Effects, func(j sdk.Judgment) bool { return j.Effect.Kind == sdk.KindEscalation }) {
		return "it leaves the sandbox, which asks each time: approve it once, or list the command in sandbox.outside"
	}
	return "it holds something that an approval cannot store, such as a secret: approve it once, or write an allow rule"
}

// Grants implements [sdk.Queue].
func (q *queue) Grants(_ context.Context, session *sdk.Session) (grants []sdk.Grant, err error) {
	if q.unused() {
		return nil, nil
	}
	err = q.update(func(t *tx) {
		if session == nil {
			grants = grantsWhere(t, "")
		} else {
			grants = grantsWhere(t, `WHERE agent = ? AND workspace = ? AND session IN ('', ?)`, session.Agent, []byte(session.Workspace), session.ID)
		}
	})
	return grants, err
}

// Revoke implements [sdk.Queue].
func (q *queue) Revoke(_ context.Context, id string) error {
	return q.update(func(t *tx) {
		if !t.exec(`DELETE FROM grants WHERE id = ?`, id) {
			t.fail(sdk.Errorf(sdk.CodeNotFound, "no approval %q is remembered", id))
		}
	})
}

func grantsWhere(t *tx, where string, args ...any) (grants []sdk.Grant) {
	var g sdk.Grant
	var created int64
	t.each(into{&g.ID, &g.Agent, &g.Workspace, &g.SessionID, &g.Description, &g.Data, &g.Widened, &g.Approver, &created}, func() {
		g.Created, g.Scope = time.UnixMilli(created), sdk.ScopeAlways
		if g.SessionID != "" {
			g.Scope = sdk.ScopeSession
		}
		grants = append(grants, g)
	}, `SELECT id, agent, workspace, session, description, data, widened, approver, created FROM grants `+where+` ORDER BY seq DESC`, args...)
	return grants
}
