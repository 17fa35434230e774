package record

import (
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/testkit"
)

func BenchmarkRecordCall(b *testing.B) {
	for name, result := range map[string]string{"command": exited, "read4KiB": `{"content":"` + strings.Repeat("x", 4096) + `"}`} {
		b.Run(name, func(b *testing.B) {
			f, row := start(b, b.TempDir()), command("go test ./...")
			call := func() { check(must(f.Begin(row)).Finish([]byte(result))) }
			for b.Loop() {
				call()
			}
			b.ReportMetric(testkit.Seconds(2000, call)*1e6, "median-µs")
			b.ReportMetric(testkit.Ratio(200, call, func() { testkit.SpawnBash(b) }), "x-bash")
		})
	}
}

// BenchmarkRecordLaunch is the record's share of one `errand exec`.
func BenchmarkRecordLaunch(b *testing.B) {
	dir := b.TempDir()
	launch := func() {
		host := must(state.Register(dir))
		f := fixture{must(Open(dir, Options{HostID: host.ID})), host, b}
		f.run(command("true"), nil)
		check(f.Close())
		check(host.Close())
	}
	for b.Loop() {
		launch()
	}
	b.ReportMetric(testkit.Ratio(200, launch, func() { testkit.SpawnBash(b) }), "x-bash")
}

// filled returns a record of that many calls over the last day. Only the oldest
// hundred are the reviewer's, and refused.
func filled(b *testing.B, calls int) fixture {
	f := start(b, b.TempDir())
	step := 24 * time.Hour / time.Duration(calls)
	must(f.db.Exec(`INSERT INTO kinds VALUES (0, 'builder', 'local_exec', 'allow'), (1, 'builder', 'read_file', 'allow'),
		(2, 'builder', 'local_exec', 'ask'), (3, 'reviewer', 'local_exec', 'deny')`))
	must(f.db.Exec(`WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < ?)
		INSERT INTO calls (key, call_id, kind, state, host, session, workspace, rule_file, rule_line, approver, summary, outcome, in_files, input)
		SELECT ? + i * ?, i, iif(i < 100, 3, i % 3), iif(i < 100, 0, 2), '', '', '', '', 0, '', 'true', 'exit 0', 0, '{"command":"true"}' FROM n`,
		calls, keyAt(time.Now().Add(-24*time.Hour)), int64(step)))
	check(f.checkpoint(b.Context(), "TRUNCATE"))
	return f
}

func BenchmarkRecordList(b *testing.B) {
	small, large := filled(b, 1000), filled(b, 1_000_000)
	for name, filter := range map[string]Filter{
		"all":         {},
		"agent":       {Agent: "builder"},
		"rareAgent":   {Agent: "reviewer"},
		"rareState":   {State: Refused},
		"interrupted": {State: Interrupted},
		"noSuchPair":  {Agent: "builder", Decision: "deny"},
		"toolAndTime": {Tool: "local_exec", Until: time.Now().Add(-12 * time.Hour)},
		"oldestFirst": {Tool: "local_exec", OldestFirst: true},
	} {
		b.Run(name, func(b *testing.B) {
			filter.Limit = 50
			list := func(f fixture) func() { return func() { must(f.List(b.Context(), filter)) } }
			for b.Loop() {
				list(large)()
			}
			b.ReportMetric(testkit.Ratio(200, list(large), list(small)), "x-thousand-rows")
		})
	}
}

func BenchmarkRecordHistogram(b *testing.B) {
	f := filled(b, 100_000)
	count := func() { must(f.Histogram(b.Context(), Filter{Since: time.Now().Add(-24 * time.Hour)}, 30*time.Minute)) }
	for b.Loop() {
		count()
	}
	b.ReportMetric(testkit.Ratio(20, count, func() { testkit.SpawnBash(b) }), "x-bash")
}
