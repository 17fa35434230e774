package record

import (
	"context"
	"time"
)

// Session sums up the calls of one session.
type Session struct {
	ID string `json:"session"`
	// Client is what the latest call came through, such as an MCP client's own name.
	Client    string `json:"client"`
	Agent     string `json:"agent"`
	Workspace string `json:"workspace"`
	// Started and LastCall are when its first and its latest call arrived.
	Started  time.Time `json:"started"`
	LastCall time.Time `json:"last_call"`
	Calls    int64     `json:"calls"`
	// Refused counts those of its calls that did not run.
	Refused int64 `json:"refused"`
	// Failed counts those that ran and did not end well.
	Failed int64 `json:"failed"`
}

// SessionFilter picks sessions. A field that is zero picks all.
type SessionFilter struct {
	Agent, Workspace string
	// Since leaves those with a call at that time or later.
	Since time.Time
	// Limit is the most sessions to return.
	Limit int
}

// sessionsSQL leaves out the rows that have no agent, such as an operator's undo.
const sessionsSQL = `
	SELECT s.session, client, agent, workspace, first, last, s.calls, refused, failed
	FROM (SELECT session, min(key) AS first, max(key) AS last, count(*) AS calls, sum(state = ?) AS refused,
		sum(` + failedSQL + `) AS failed FROM calls GROUP BY session) AS s
	JOIN calls ON key = last JOIN kinds ON id = kind
	WHERE agent != '' AND ?3 IN ('', agent) AND ?4 IN ('', workspace) AND last >= ?5
	ORDER BY last DESC LIMIT ?6`

// Sessions lists sessions, the one with the latest call first. It reads through
// the whole record.
func (s *Store) Sessions(ctx context.Context, filter SessionFilter) (sessions []Session, err error) {
	defer explain(&err, "list the sessions")
	limit := filter.Limit
	if limit <= 0 {
		limit = -1 // SQLite's "no limit"
	}
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.QueryContext(ctx, sessionsSQL, Refused.code(), jsonList(dead), filter.Agent, filter.Workspace, keyAt(filter.Since), limit)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var session Session
		var first, last int64
		err := rows.Scan(&session.ID, &session.Client, &session.Agent, &session.Workspace, &first, &last, &session.Calls, &session.Refused, &session.Failed)
		if err != nil {
			return nil, err
		}
		session.Started, session.LastCall = time.Unix(0, first), time.Unix(0, last)
		sessions = append(sessions, session)
	}
	return sessions, rows.Err()
}
