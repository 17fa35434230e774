package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestListingsAgreeWithAPlainFilter(t *testing.T) {
	f, random := start(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	began := time.Now().Add(-24 * time.Hour).Truncate(time.Minute)
	at := func(i int) time.Time { return began.Add(time.Duration(i) * time.Minute) }
	var all []Row
	for i := range pageRows + 50 {
		row := command(fmt.Sprint("Job ", i))
		row.Time, row.Agent, row.Tool = at(i/2), pick("a", "b'"), pick("x", "y")
		row.Decision, row.Session = pick("allow", "ask", "deny", ""), pick("s", "t")
		row.CallID, row.Summary, row.State = callIDAt(row.Time), fmt.Sprint("Job ", i), Finished
		if random.IntN(3) == 0 {
			row.State = Refused
			check(f.Refuse(row))
		} else {
			f.run(row, nil)
		}
		all = append(all, row)
	}
	for i := range 40 {
		filter := Filter{OldestFirst: i%2 == 1}
		if i > 1 {
			filter.Agent, filter.Tool, filter.Decision = pick("", "a", "b'"), pick("", "x"), pick("", "ask")
			filter.State, filter.Session = State(pick("", "refused", "finished")), pick("", "s")
			filter.Since, filter.Until, filter.Limit = at(random.IntN(50)), at(100+random.IntN(80)), random.IntN(30)
		}
		is := func(want, got string) bool { return want == "" || want == got }
		var want []string
		for _, r := range all {
			if is(filter.Agent, r.Agent) && is(filter.Tool, r.Tool) && is(filter.Decision, r.Decision) && is(string(filter.State), string(r.State)) &&
				is(filter.Session, r.Session) && !r.Time.Before(filter.Since) && (filter.Until.IsZero() || r.Time.Before(filter.Until)) {
				want = append(want, r.Summary)
			}
		}
		if i > 1 {
			counted := 0
			for _, b := range must(f.Histogram(t.Context(), filter, 37*time.Minute)) {
				counted += b.Allow + b.Ask + b.Deny + b.Unjudged
			}
			if counted != len(want) {
				t.Errorf("%+v: the histogram counts %d of %d", filter, counted, len(want))
			}
		}
		if !filter.OldestFirst {
			slices.Reverse(want)
		}
		if filter.Limit > 0 {
			want = want[:min(filter.Limit, len(want))]
		}
		f.expect(filter, want...)
	}
	// Rows 6 and 7 have the same time.
	f.expect(Filter{Before: all[7].CallID, Limit: 2}, "Job 6", "Job 5")
	f.expect(Filter{Contains: "job 299"}, "Job 299")
	f.expect(Filter{Contains: "%"})
	_, err := f.List(t.Context(), Filter{State: "done"})
	expectError(t, err, "not a state")
	if agents, tools, err := f.Names(t.Context()); fmt.Sprint(agents, tools, err) != "[a b'] [x y] <nil>" {
		t.Errorf("names: %v %v %v", agents, tools, err)
	}
}

func TestHistogram(t *testing.T) {
	f, began := start(t, t.TempDir()), time.Now().Add(-3*time.Hour)
	for i, decision := range []string{"allow", "allow", "ask", "deny", ""} {
		check(f.Refuse(Row{Time: began.Add(time.Duration(i) * 20 * time.Minute), Tool: fmt.Sprint(i), Decision: decision}))
	}
	want := []Bucket{{Start: began, Allow: 2, Ask: 1}, {Start: began.Add(time.Hour), Deny: 1, Unjudged: 1}}
	if got := must(f.Histogram(t.Context(), Filter{Since: began, Until: began.Add(2 * time.Hour)}, time.Hour)); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	_, err := f.Histogram(t.Context(), Filter{Since: began}, time.Second)
	expectError(t, err, "at most")
}

func TestRevision(t *testing.T) {
	dir := t.TempDir()
	f, other := start(t, dir), start(t, dir)
	last := must(f.Revision(t.Context()))
	if again := must(f.Revision(t.Context())); again != last {
		t.Errorf("%s became %s with no write", last, again)
	}
	var e *Entry
	for i, change := range []func(){
		func() { f.run(command("own"), nil) },
		func() { e = must(other.Begin(command("other"))) },
		func() { check(e.Finish(nil)) },
	} {
		change()
		next := must(f.Revision(t.Context()))
		if next == last {
			t.Errorf("change %d went unnoticed", i)
		}
		last = next
	}
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 20, 12, 0, 0, 0, time.FixedZone("", 2*3600))
	for text, want := range map[string]string{
		"1h30m":                    "2026-03-20 08:30:00",
		"1.5d":                     "2026-03-18 22:00:00",
		"2w":                       "2026-03-06 10:00:00",
		"2026-01-31":               "2026-01-30 22:00:00",
		"2026-01-31 09:30":         "2026-01-31 07:30:00",
		"2026-01-31T09:30:05.123Z": "2026-01-31 09:30:05",
	} {
		if got, err := ParseTime(text, now); err != nil || got.UTC().Format(time.DateTime) != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "-1h", "1e30d", "NaNd", "2026-02-30", "soon"} {
		_, err := ParseTime(text, now)
		expectError(t, err, "neither an age")
	}
}

func TestContainsKnowsEveryCaseAndTheWholeCommand(t *testing.T) {
	f := start(t, t.TempDir())
	f.run(command("cat Café.txt"), nil)
	f.run(command("ls [a]*?"), nil)
	long := f.get(f.run(command(strings.Repeat("true; ", 100)+"git push"), nil))
	check(f.Refuse(Row{Input: []byte(strings.Repeat("{no json ", 100))}))
	f.expect(Filter{Contains: "CAFÉ"}, "cat Café.txt")
	f.expect(Filter{Contains: "[A]*?"}, "ls [a]*?")
	f.expect(Filter{Contains: "c?t"})
	f.expect(Filter{Contains: "git push"}, long.Summary)
}
