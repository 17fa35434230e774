package console

import (
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

const (
	pageRows   = 50
	chunkBytes = 64 << 10
)

func (s *Server) withRecord(handle func(*http.Request, *record.Store) (any, error)) endpoint {
	return func(r *http.Request) (any, error) {
		store, err := s.host.Record()
		if err != nil {
			return nil, err
		}
		return handle(r, store)
	}
}

func filterOf(r *http.Request) (f record.Filter, err error) {
	q := r.URL.Query()
	f = record.Filter{
		Agent: q.Get("agent"), Tool: q.Get("tool"), Decision: q.Get("decision"), State: record.State(q.Get("state")),
		Contains: q.Get("contains"), Before: q.Get("before"),
	}
	if q.Has("since") {
		f.Since, err = record.ParseTime(q.Get("since"), time.Now())
	}
	return f, err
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
	DurationMS int64        `json:"duration_ms"`
}

func summarizeCall(row record.Row) callSummary {
	return callSummary{
		ID: row.CallID, Time: row.Time, Agent: row.Agent, Tool: row.Tool, Summary: row.Summary, Decision: row.Decision,
		State: row.State, Outcome: row.Outcome, Succeeded: row.Succeeded(), DurationMS: row.DurationMS,
	}
}

type callPage struct {
	Calls []callSummary `json:"calls"`
	More  bool          `json:"more"`
	// Agents and Tools are what the filters can choose from.
	Agents []string `json:"agents,omitempty"`
	Tools  []string `json:"tools,omitempty"`
}

func listCalls(r *http.Request, store *record.Store) (any, error) {
	f, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	f.Limit = pageRows + 1
	rows, err := store.List(r.Context(), f)
	if err != nil {
		return nil, err
	}
	page := callPage{Calls: each(rows[:min(len(rows), pageRows)], summarizeCall), More: len(rows) > pageRows}
	page.Agents, page.Tools, err = store.Names(r.Context())
	return page, err
}

func countCalls(r *http.Request, store *record.Store) (any, error) {
	f, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	step, err := time.ParseDuration(r.URL.Query().Get("step"))
	if err != nil {
		return nil, fmt.Errorf("the chart's step must be a duration such as 30m: %w", err)
	}
	buckets, err := store.Histogram(r.Context(), f, step)
	return append([]record.Bucket{}, buckets...), err
}

type callView struct {
	callSummary
	Session   string       `json:"session"`
	Workspace string       `json:"workspace"`
	Rule      *record.Rule `json:"rule"`
	Approver  string       `json:"approver"`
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
		callSummary: summarizeCall(row), Session: row.Session, Workspace: row.Workspace, Rule: row.Rule, Approver: row.Approver,
		Input: fields(row.Input), Effects: each(row.Judgments(), viewEffect), Result: fields(row.Result), Error: record.ParseEnding(row.Result).Error.Message, Omitted: row.Omitted,
	}, nil
}

type chunkView struct {
	Text    string `json:"text"`
	Dropped int64  `json:"dropped"`
	Next    int64  `json:"next"`
	Total   int64  `json:"total"`
}

func readOutput(r *http.Request, store *record.Store) (any, error) {
	offset, err := strconv.ParseInt(r.URL.Query().Get("offset"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the offset must be a number of bytes: %w", err)
	}
	chunk, err := store.ReadOutput(r.Context(), r.PathValue("id"), r.PathValue("stream"), offset, chunkBytes)
	// Raw output may hold bytes that JSON cannot carry to the page.
	return chunkView{Text: plaintext.Text(string(chunk.Data)), Dropped: chunk.Dropped, Next: chunk.Next, Total: chunk.Total}, err
}
