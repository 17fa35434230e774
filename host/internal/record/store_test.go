package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/errand/errand/host/internal/state"
)

// fixture is a host with its store.
type fixture struct {
	*Store
	host *state.Host
	t    testing.TB
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func start(t testing.TB, dir string) fixture {
	host := must(state.Register(dir))
	s := must(Open(dir, Options{HostID: host.ID}))
	t.Cleanup(func() { check(errors.Join(s.Close(), host.Close())) })
	return fixture{s, host, t}
}

func command(text string) Row {
	return Row{Agent: "builder", Tool: "local_exec", Decision: "allow", Input: must(json.Marshal(map[string]string{"command": text}))}
}

const exited = `{"status":"exited","exit_code":0}`

// run records a whole call and returns its ID.
func (f fixture) run(row Row, stdout []byte) string {
	e := must(f.Begin(row))
	e.Output(Stdout, stdout, 0)
	check(e.Finish([]byte(exited)))
	return e.CallID()
}

func (f fixture) get(id string) Row { return must(f.Get(f.t.Context(), id)) }

// expect checks the summaries of a listing.
func (f fixture) expect(filter Filter, want ...string) {
	f.t.Helper()
	var got []string
	for _, row := range must(f.List(f.t.Context(), filter)) {
		got = append(got, row.Summary)
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("%+v: got %q, want %q", filter, got, want)
	}
}

func (f fixture) expectSound() {
	f.t.Helper()
	if err := f.CheckIntegrity(f.t.Context()); err != nil {
		f.t.Error(err)
	}
}

func expectError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

func TestLifeOfARow(t *testing.T) {
	dir := t.TempDir()
	f, reader := start(t, dir), start(t, dir)
	want := command("make")
	want.CallID, want.Session, want.Workspace, want.Approver = NewCallID(), "s1", "/src", "terminal"
	want.Rule, want.Effects = &Rule{"build", "config.hcl", 7}, []Judgment{{Effect: Effect{Kind: "run"}}}
	e := must(f.Begin(want))

	got := reader.get(want.CallID)
	want.State, want.Summary, want.Time, want.key = Running, "make", got.Time, got.key
	if !reflect.DeepEqual(got, want) || time.Since(got.Time).Abs() > time.Hour {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	e.Output(Stderr, []byte("oops"), 0)
	check(e.Finish([]byte(`{"exit_code":2}`)))
	got = reader.get(want.CallID)
	if got.State != Finished || got.Outcome != "exit 2" || got.Succeeded() || got.StderrBytes != 4 || string(got.Result) != `{"exit_code":2}` {
		t.Errorf("got %+v", got)
	}
	expectError(t, e.Finish(nil), "finished already")
	expectError(t, f.Refuse(want), "in the record already")
	expectError(t, f.Refuse(Row{CallID: "../x"}), "NewCallID")
	for _, id := range []string{NewCallID(), "", "../../etc/passwd", "zzzzzzzzzzzzzzzz"} {
		if _, err := f.Get(t.Context(), id); !errors.Is(err, ErrNotFound) {
			t.Errorf("Get(%q): %v", id, err)
		}
	}
}

func TestRowsOfADeadHostAreInterrupted(t *testing.T) {
	dir := t.TempDir()
	f, reader := start(t, dir), start(t, dir)
	id := must(f.Begin(command("dies"))).CallID()
	must(reader.Begin(command("lives")))
	reader.expect(Filter{State: Running}, "lives", "dies")
	before := must(reader.Revision(t.Context()))

	check(f.host.Close())
	if must(reader.Revision(t.Context())) == before {
		t.Error("the revision is the same")
	}
	for range 2 { // before and after pruning writes it down
		reader.expect(Filter{State: Running}, "lives")
		reader.expect(Filter{State: Interrupted}, "dies")
		if got := reader.get(id).State; got != Interrupted {
			t.Errorf("the row is %s", got)
		}
		must(reader.Prune(t.Context(), Limits{}))
	}
}

func TestManyHostsLoseNothing(t *testing.T) {
	dir, moment := t.TempDir(), time.Now()
	var all sync.WaitGroup
	for host := range 4 {
		f := start(t, dir)
		for worker := range 3 {
			all.Go(func() {
				for i := range 10 {
					row := command(fmt.Sprint(host, worker, i))
					row.Tool, row.Time = fmt.Sprint("tool", i%5), moment.Add(time.Duration(i)*time.Microsecond)
					f.run(row, nil)
				}
			})
		}
		all.Go(func() { must(f.Prune(t.Context(), Limits{RetainDays: 1})) })
	}
	all.Wait()
	f := start(t, dir)
	rows := must(f.List(t.Context(), Filter{State: Finished}))
	if len(rows) != 120 {
		t.Fatalf("%d rows", len(rows))
	}
	for _, row := range rows[:12] { // these share one microsecond
		if got := f.get(row.CallID); got.Summary != row.Summary {
			t.Errorf("%s is %q, but Get finds %q", row.CallID, row.Summary, got.Summary)
		}
	}
	f.expectSound()
}

func TestLongAndMalformedValues(t *testing.T) {
	f := start(t, t.TempDir())
	long := []byte(`{"content":"` + strings.Repeat("x", 1<<20) + `","file_path":"big.txt"}`)
	e := must(f.Begin(Row{Tool: "write_file", Input: long}))
	check(e.Finish(long))
	check(f.Refuse(Row{Tool: strings.Repeat("t", 1<<20), Input: []byte("{no \xff\x1b"), Result: []byte(`{"error":{"code":"invalid_argument"}}`)}))

	rows := must(f.List(t.Context(), Filter{}))
	if doc := must(json.Marshal(rows)); len(doc) > 2000 {
		t.Errorf("the listing has %d bytes", len(doc))
	}
	if r := rows[0]; r.State != Refused || r.Outcome != "invalid_argument" || string(r.Input) != `"{no \ufffd\u001b"` || r.Rule != nil {
		t.Errorf("got %+v", r)
	}
	if r := rows[1]; r.Summary != "big.txt" || !slices.Equal(r.Omitted, []string{"input", "result"}) {
		t.Errorf("got %+v", r)
	}
	check(f.Each(t.Context(), Filter{Tool: "write_file"}, func(r Row) error {
		if string(r.Input) != string(long) || string(r.Result) != string(long) || r.Omitted != nil {
			t.Error("Each left something out")
		}
		return nil
	}))
	check(os.Remove(f.filePath(e.CallID(), "input")))
	if r := f.get(e.CallID()); string(r.Result) != string(long) || !slices.Equal(r.Omitted, []string{"input"}) {
		t.Errorf("omitted: %q", r.Omitted)
	}
}

func TestDeepInputIsQuoted(t *testing.T) {
	deep := strings.Repeat("[", 5000) + strings.Repeat("]", 5000)
	if got := asJSON([]byte(deep)); string(got) != `"`+deep+`"` {
		t.Errorf("got %.20s", got)
	}
	if flat := `["\"` + deep + `"]`; string(asJSON([]byte(flat))) != flat {
		t.Error("brackets in a string count as depth")
	}
}

func TestSummaryAndOutcome(t *testing.T) {
	for input, want := range map[string]string{
		`{"command":"a\nb\u001b[2J\n"}`:                `a\nb\x1b[2J`,
		`{"pattern":"x+","path":"src"}`:                "x+ in src",
		`{"command":7,"issue":"A-1"}`:                  `{"command":7,"issue":"A-1"}`,
		`{"path":"x` + strings.Repeat("é", 200) + `"}`: "x" + strings.Repeat("é", 119) + "…",
	} {
		if got := summarize(&Row{Input: []byte(input)}); got != want {
			t.Errorf("%s: got %q", input, got)
		}
	}
	for result, want := range map[string]string{
		exited: "exit 0",
		`{"status":"timed_out","exit_code":null}`: "timed_out",
		`{"error":{"code":"denied"}}`:             "denied",
		`{"content":"error"}`:                     "ok",
	} {
		if got := outcome([]byte(result)); got != want {
			t.Errorf("%s: got %q", result, got)
		}
	}
}

func TestNewerSchemaStopsARunningHost(t *testing.T) {
	f := start(t, t.TempDir())
	f.run(command("before"), nil)
	must(f.db.Exec("PRAGMA user_version = 99"))
	_, err := f.Begin(command("after"))
	expectError(t, err, "restart errand")
	_, err = f.Prune(t.Context(), Limits{MaxBytes: 1})
	expectError(t, err, "restart errand")
	_, err = Open(f.dir, Options{})
	expectError(t, err, "restart errand")
}

func TestClosedStoreRefuses(t *testing.T) {
	f := start(t, t.TempDir())
	e := must(f.Begin(command("late")))
	check(f.Close())
	expectError(t, e.Finish(nil), "closed")
	expectError(t, f.Refuse(command("later")), "closed")
}

func TestShortLivedHostsKeepTheLogShort(t *testing.T) {
	dir := t.TempDir()
	for range 30 {
		f := start(t, dir)
		f.run(command("true"), make([]byte, inlineBytes))
		if pages := logLength(f.writer.conn); pages == 0 || pages > closedLogPages+32 {
			t.Fatalf("the log has %d pages", pages)
		}
		check(f.Close())
	}
}

func TestDamageIsFound(t *testing.T) {
	f := start(t, t.TempDir())
	for range 100 {
		f.run(command("true"), printable(1000))
	}
	check(f.CheckIntegrity(t.Context()))
	must(f.db.Exec("UPDATE calls SET result = zeroblob(10)"))
	expectError(t, f.CheckIntegrity(t.Context()), "damaged in the row")
	check(f.checkpoint(t.Context(), "TRUNCATE"))
	check(f.Close())
	data := must(os.ReadFile(f.path))
	clear(data[40<<10 : 48<<10])
	check(os.WriteFile(f.path, data, 0o600))
	expectError(t, start(t, f.dir).CheckIntegrity(t.Context()), "move the file away")
}

func TestAHostWhoseEntryIsGoneRefuses(t *testing.T) {
	f := start(t, t.TempDir())
	check(f.host.Close())
	_, err := f.Begin(command("would read as interrupted"))
	expectError(t, err, "restart errand")
}
