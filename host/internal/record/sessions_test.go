package record

import (
	"fmt"
	"testing"
	"time"
)

// expectSessions checks each session's ID and its counts of calls, refused and failed.
func (f fixture) expectSessions(filter SessionFilter, want string) {
	f.t.Helper()
	got := ""
	for _, s := range must(f.Sessions(f.t.Context(), filter)) {
		got += fmt.Sprintf("[%s %d %d %d]", s.ID, s.Calls, s.Refused, s.Failed)
	}
	if got != want {
		f.t.Errorf("%+v: got %s, want %s", filter, got, want)
	}
}

func inSession(id string, at time.Time) Row {
	row := command(id)
	row.Session, row.Time = id, at
	return row
}

// addCalls adds n finished calls to a session, a millisecond apart.
func (f fixture) addCalls(session string, from time.Time, n int) {
	f.run(inSession(session, from), nil)
	must(f.db.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?1)
		INSERT INTO calls (key, call_id, kind, state, host, session, workspace, rule_file, rule_line, approver, summary, outcome, in_files)
		SELECT key + i * 1000000, i, kind, state, host, session, '', '', 0, '', '', outcome, 0 FROM n, calls WHERE key = ?2`, n, keyAt(from)))
}

func TestSessionsFollowEveryChangeToOldRows(t *testing.T) {
	dir := t.TempDir()
	reader, writer, dying := start(t, dir), start(t, dir), start(t, dir)
	began := time.Now().Add(-time.Hour)
	reader.expectSessions(SessionFilter{}, "")

	slow := must(writer.Begin(inSession("slow", began)))
	must(dying.Begin(inSession("lost", began.Add(time.Second))))
	writer.addCalls("long", began.Add(time.Minute), 2*blockRows+8)
	reader.expectSessions(SessionFilter{}, "[long 8200 0 0][lost 1 0 0][slow 1 0 0]")

	check(slow.Finish([]byte(`{"exit_code":1}`)))
	reader.expectSessions(SessionFilter{}, "[long 8200 0 0][lost 1 0 0][slow 1 0 1]")

	check(dying.host.Close())
	reader.expectSessions(SessionFilter{}, "[long 8200 0 0][lost 1 0 1][slow 1 0 1]")

	// A call that has waited for approval is recorded under the time when it arrived.
	check(writer.Refuse(inSession("slow", began.Add(2*time.Second))))
	reader.expectSessions(SessionFilter{}, "[long 8200 0 0][slow 2 1 1][lost 1 0 1]")

	must(writer.Prune(t.Context(), Limits{Before: began.Add(time.Minute + 5*time.Second)}))
	reader.expectSessions(SessionFilter{}, "[long 3200 0 0]")

	// The block now has as many rows as before, but not the same ones.
	must(writer.Prune(t.Context(), Limits{Before: began.Add(time.Minute + 5*time.Second + time.Millisecond)}))
	writer.run(inSession("early", began), nil)
	reader.expectSessions(SessionFilter{}, "[long 3199 0 0][early 1 0 0]")
}

func TestSessionsReadOnlyTheBlocksThatChanged(t *testing.T) {
	f := start(t, t.TempDir())
	f.addCalls("old", time.Now().Add(-time.Hour), blockRows)
	f.expectSessions(SessionFilter{}, "[old 4096 0 0]")

	// No host makes this change, so it shows only if the rows are read again.
	must(f.db.Exec("UPDATE calls SET session = 'read again'"))
	f.run(inSession("new", time.Now()), nil)
	f.expectSessions(SessionFilter{}, "[new 1 0 0][old 4096 0 0]")
}

func TestSessionFilters(t *testing.T) {
	f := start(t, t.TempDir())
	now := time.Now()
	other, undo := inSession("b", now.Add(-time.Minute)), inSession("undo", now)
	other.Agent, other.Workspace, undo.Agent = "reviewer", "/b", ""
	for _, row := range []Row{inSession("a", now.Add(-time.Hour)), other, undo} {
		f.run(row, nil)
	}
	f.expectSessions(SessionFilter{}, "[b 1 0 0][a 1 0 0]")
	f.expectSessions(SessionFilter{Agent: "builder"}, "[a 1 0 0]")
	for _, filter := range []SessionFilter{{Workspace: "/b"}, {Since: other.Time}, {Limit: 1}} {
		f.expectSessions(filter, "[b 1 0 0]")
	}
}

func TestANarrowedFilterPicksTheSameRows(t *testing.T) {
	f := start(t, t.TempDir())
	began := time.Now().Add(-time.Hour)
	for i, session := range []string{"b", "a", "b", "a", "b"} {
		f.run(inSession(session, began.Add(time.Duration(i)*time.Minute)), nil)
	}
	f.expect(must(f.Narrow(t.Context(), Filter{Session: "none"})))
	narrowed := must(f.Narrow(t.Context(), Filter{Session: "a", Since: began}))
	f.expect(narrowed, "a", "a")
	buckets := must(f.Histogram(t.Context(), narrowed, 2*time.Minute))
	if !buckets[0].Start.Equal(began) || buckets[0].Allow != 1 || buckets[1].Allow != 1 || buckets[2].Allow != 0 {
		t.Errorf("the chart starts with %+v", buckets[:3])
	}
}
