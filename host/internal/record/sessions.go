package record

import (
	"context"
	"slices"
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

// picks leaves out the rows that have no agent, such as an operator's undo.
func (f SessionFilter) picks(s Session) bool {
	return s.Agent != "" &&
		(f.Agent == "" || f.Agent == s.Agent) &&
		(f.Workspace == "" || f.Workspace == s.Workspace) &&
		s.LastCall.UnixNano() >= keyAt(f.Since)
}

// Sessions lists sessions, the one with the latest call first. A store's first
// listing reads through the whole record.
func (s *Store) Sessions(ctx context.Context, filter SessionFilter) (sessions []Session, err error) {
	defer explain(&err, "list the sessions")
	all, err := s.allSessions(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range all {
		if filter.picks(session) {
			sessions = append(sessions, session)
		}
	}
	slices.SortFunc(sessions, func(a, b Session) int { return b.LastCall.Compare(a.LastCall) })
	if filter.Limit > 0 && len(sessions) > filter.Limit {
		sessions = sessions[:filter.Limit]
	}
	return sessions, nil
}

// Narrow returns a filter that picks the rows that f picks now, and reads only the
// part of the record where f.Session has calls. It costs as much as
// [Store.Sessions], so it suits a process that keeps its store open.
func (s *Store) Narrow(ctx context.Context, f Filter) (_ Filter, err error) {
	if f.Session == "" {
		return f, nil
	}
	defer explain(&err, "read the record")
	all, err := s.allSessions(ctx)
	if err != nil {
		return f, err
	}
	f.within = &keyRange{}
	if session, ok := all[f.Session]; ok {
		f.within = &keyRange{low: session.Started.UnixNano(), high: session.LastCall.UnixNano() + 1}
	}
	return f, nil
}
