package console

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
)

const pageRows = 50

func (s *Server) withRecord(handle func(*http.Request, *record.Store) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		store, err := s.host.Record()
		if err != nil {
			return nil, err
		}
		return handle(r, store)
	}
}

// The page's menu of states also has these two.
const (
	stateFailed  = "failed"
	stateWaiting = "waiting"
)

func filterOf(r *http.Request) (f operate.CallFilter, err error) {
	q := r.URL.Query()
	f.Filter = record.Filter{
		Agent: q.Get("agent"), Tool: q.Get("tool"), Decision: q.Get("decision"), State: record.State(q.Get("state")),
		Session: q.Get("session"), Contains: q.Get("contains"), Path: q.Get("path"), Before: q.Get("before"),
	}
	f.Changed = q.Has("changed")
	if f.Decision == "deny" {
		f.Decision, f.Denied = "", true
	}
	switch f.State {
	case stateFailed:
		f.State, f.Failed = "", true
	case stateWaiting:
		f.State, f.Calls = "", []string{}
	}
	if q.Has("since") {
		f.Since, err = record.ParseTime(q.Get("since"), time.Now())
	}
	return f, err
}

// resolve returns the filter to give the record.
func (s *Server) resolve(ctx context.Context, store *record.Store, f operate.CallFilter) (record.Filter, error) {
	resolved, err := f.Resolve(ctx, s.host)
	if err != nil {
		return record.Filter{}, err
	}
	return store.Narrow(ctx, resolved)
}

type callSummary struct {
	ID         string       `json:"id"`
	Time       time.Time    `json:"time"`
	Agent      string       `json:"agent"`
	Tool       string       `json:"tool"`
	Summary    string       `json:"summary"`
	Decision   string       `json:"decision"`
	State      record.State `json:"state"`
	Outcome    string       `json:"outcome"`
	Succeeded  bool         `json:"succeeded"`
	Denied     bool         `json:"denied"`
	Approver   string       `json:"approver"`
	DurationMS int64        `json:"duration_ms"`
}

func summarizeCall(row record.Row) callSummary {
	return callSummary{
		ID: row.CallID, Time: row.Time, Agent: row.Agent, Tool: row.Tool, Summary: row.Summary, Decision: row.Decision,
		State: row.State, Outcome: row.Outcome, Succeeded: row.Succeeded(), Denied: row.Denied(), Approver: row.Approver,
		DurationMS: row.DurationMS,
	}
}

type callPage struct {
	Waiting []requestSummary `json:"waiting"`
	Calls   []callSummary    `json:"calls"`
	More    bool             `json:"more"`
	// Agents and Tools are what the filters can choose from.
	Agents []string `json:"agents,omitempty"`
	Tools  []string `json:"tools,omitempty"`
}

func (s *Server) listCalls(r *http.Request, store *record.Store) (any, error) {
	f, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	f.Limit = pageRows + 1
	resolved, err := s.resolve(r.Context(), store, f)
	if err != nil {
		return nil, err
	}
	rows, err := store.List(r.Context(), resolved)
	if err != nil {
		return nil, err
	}
	page := callPage{Calls: each(rows[:min(len(rows), pageRows)], summarizeCall), More: len(rows) > pageRows}
	waiting, _ := f.Waiting(r.Context(), s.host) // the feed reports a queue that cannot be reached
	page.Waiting = each(waiting, summarize)
	page.Agents, page.Tools, err = store.Names(r.Context())
	return page, err
}

func (s *Server) countCalls(r *http.Request, store *record.Store) (any, error) {
	f, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	step, err := time.ParseDuration(r.URL.Query().Get("step"))
	if err != nil {
		return nil, fmt.Errorf("the chart's step must be a duration such as 30m: %w", err)
	}
	resolved, err := s.resolve(r.Context(), store, f)
	if err != nil {
		return nil, err
	}
	buckets, err := store.Histogram(r.Context(), resolved, step)
	return append([]record.Bucket{}, buckets...), err
}

type callView struct {
	callSummary
	Session   string       `json:"session"`
	Workspace string       `json:"workspace"`
	Rule      *record.Rule `json:"rule"`
	Input     []field      `json:"input"`
	Effects   []effectView `json:"effects"`
	Result    []field      `json:"result"`
	// Error is why the call could not be carried out.
	Error   string   `json:"error,omitempty"`
	Omitted []string `json:"omitted,omitempty"`
}

func showCall(r *http.Request, store *record.Store) (any, error) {
	row, err := store.Get(r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return callView{
		callSummary: summarizeCall(row), Session: row.Session, Workspace: row.Workspace, Rule: row.Rule,
		Input: fields(row.Input), Effects: each(row.Judgments(), viewEffect), Result: fields(row.Result), Error: record.ParseEnding(row.Result).Error.Message, Omitted: row.Omitted,
	}, nil
}
