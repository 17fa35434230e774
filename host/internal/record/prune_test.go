package record

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
)

func aged(text string, days int) Row {
	row := command(text)
	row.Time = time.Now().AddDate(0, 0, -days)
	return row
}

func (f fixture) diskBytes() (total int64) {
	check(filepath.WalkDir(f.dir, func(_ string, entry fs.DirEntry, err error) error {
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			total += info.Size()
		}
		return err
	}))
	return total
}

func TestPruneByAge(t *testing.T) {
	dir := t.TempDir()
	f, dead := start(t, dir), start(t, dir)
	running := must(f.Begin(aged("running", 50)))
	running.Output(Stdout, printable(100_000), 0)
	must(dead.Begin(aged("interrupted", 45)))
	check(dead.host.Close())
	f.run(aged("old", 31), printable(100_000))
	young := f.run(aged("young", 29), printable(100_000))

	orphan, fresh, long := f.filePath(NewCallID(), "input"), f.filePath(NewCallID(), "input"), time.Now().Add(-2*time.Hour)
	check(os.WriteFile(orphan, nil, 0o600))
	check(os.WriteFile(fresh, nil, 0o600))
	check(os.Chtimes(orphan, long, long))
	check(os.Chtimes(f.filePath(young, Stdout), long, long))

	if got := must(f.Prune(t.Context(), Limits{RetainDays: math.MaxInt})); got.Removed != 0 {
		t.Errorf("got %+v", got)
	}
	if got := must(f.Prune(t.Context(), Limits{RetainDays: 30})); got.Removed != 2 || got.FreedBytes < 100_000 {
		t.Errorf("got %+v", got)
	}
	f.expect(Filter{}, "young", "running")
	if _, err := os.Stat(fresh); err != nil || len(must(os.ReadDir(f.filesDir()))) != 3 {
		t.Errorf("files: %v", must(os.ReadDir(f.filesDir())))
	}
	must(f.Prune(t.Context(), Limits{Before: time.Now(), MaxBytes: 1}))
	f.expect(Filter{}, "running")
	check(running.Finish(nil))
	if got := f.read(running.CallID(), 0, 1<<20); len(got.Data) != 100_000 {
		t.Errorf("the running call has %d bytes left", len(got.Data))
	}
}

func TestPruneBySizeGivesSpaceBack(t *testing.T) {
	for _, size := range []int{3000, 20_000, 50_000} {
		f, output := start(t, t.TempDir()), printable(size)
		const limit = 500_000
		calls := 4 * limit / size
		for i := range calls {
			f.run(command(fmt.Sprint(i)), output)
		}
		f.background.stop() // it would write while the size is measured
		got := must(f.Prune(t.Context(), Limits{MaxBytes: limit}))
		if disk := f.diskBytes(); disk > limit || disk < limit/2 || got.Bytes != disk {
			t.Errorf("output of %d: %+v, and %d on disk", size, got, disk)
		}
		rows := must(f.List(t.Context(), Filter{OldestFirst: true}))
		if len(rows) != calls || got.Removed != 0 || got.Trimmed == 0 {
			t.Fatalf("output of %d: %+v, and %d rows of %d", size, got, len(rows), calls)
		}
		oldest, newest := f.read(rows[0].CallID, 0, 1<<20), f.read(rows[calls-1].CallID, 0, 1<<20)
		if len(oldest.Data) != 0 || oldest.Dropped != int64(size) || len(newest.Data) != size {
			t.Errorf("output of %d: the oldest has %d bytes, and the newest %d", size, len(oldest.Data), len(newest.Data))
		}
		f.expectSound()
	}
}

func TestMaintainWorksOnlyWhenDue(t *testing.T) {
	dir := t.TempDir()
	f, other := start(t, dir), start(t, dir)
	limits := Limits{RetainDays: 30, MaxBytes: 1 << 20}
	hour := stampLine(limits)
	other.run(aged("old", 40), nil)
	check(other.Maintain(t.Context(), limits))
	f.expect(Filter{})

	other.run(aged("old", 40), nil)
	check(other.Close())
	check(f.Maintain(t.Context(), limits))
	if string(hour) == string(stampLine(limits)) {
		f.expect(Filter{}, "old")
	}
	limits.RetainDays = 20
	check(f.Maintain(t.Context(), limits))
	f.expect(Filter{})

	// A host that never maintains makes it due for the others.
	brief := start(t, dir)
	id := brief.run(command("flood"), printable(2<<20))
	check(brief.Close())
	check(f.Maintain(t.Context(), limits))
	if got := f.read(id, 0, 1); len(got.Data) != 0 {
		t.Error("the flood was kept")
	}

	id = f.run(command("flood"), printable(2<<20))
	testkit.Eventually(t, "the store prunes by itself", func() bool { return len(f.read(id, 0, 1).Data) == 0 })
}

func TestTheBackgroundJobKeepsWhatIsWithinTheLimits(t *testing.T) {
	f := start(t, t.TempDir())
	f.run(command("kept"), printable(256<<10))
	check(f.Maintain(t.Context(), Limits{MaxBytes: 4 << 20}))
	for range 100 {
		f.afterWrites(t.Context())
	}
	f.expect(Filter{}, "kept")
}

func TestNoFloodPushesOutADecision(t *testing.T) {
	long := func(size int) []byte { return must(json.Marshal(strings.Repeat("x", size))) }
	for name, flood := range map[string]struct{ input, result, calls int }{
		"results in rows":  {10, 20_000, 60},
		"results in files": {10, 200_000, 6},
		"inputs in rows":   {3000, 10, 400},
		"inputs in files":  {200_000, 10, 6},
	} {
		f := start(t, t.TempDir())
		denial := command("denied")
		denial.CallID, denial.Decision, denial.Result = NewCallID(), "deny", []byte(`{"error":{"code":"denied"}}`)
		check(f.Refuse(denial))
		for range flood.calls {
			check(must(f.Begin(Row{Tool: "flood", Input: long(flood.input)})).Finish(long(flood.result)))
		}
		f.background.stop() // it would write while the size is measured
		const limit = 600_000
		if got := must(f.Prune(t.Context(), Limits{MaxBytes: limit})); got.Removed != 0 || got.Bytes > limit {
			t.Errorf("%s: %+v", name, got)
		}
		if got := f.get(denial.CallID); string(got.Input) != string(denial.Input) || string(got.Result) != string(denial.Result) {
			t.Errorf("%s: the denial is %+v", name, got)
		}
		first := must(f.List(t.Context(), Filter{Tool: "flood", OldestFirst: true, Limit: 1}))[0]
		if got := f.get(first.CallID); len(got.Omitted) != 1 || got.Outcome != "ok" {
			t.Errorf("%s: the first call omits %q, and ended %q", name, got.Omitted, got.Outcome)
		}
		f.expectSound()
	}
}

func TestRowsGoWhenNothingElseIsLeft(t *testing.T) {
	f := start(t, t.TempDir())
	f.background.stop() // with no checkpoints, the log's index outgrows its first block
	for i := range 1000 {
		f.run(command(fmt.Sprint(i)), []byte("output"))
	}
	got := must(f.Prune(t.Context(), Limits{MaxBytes: 150_000}))
	if got.Removed == 0 || got.Removed+got.Trimmed != 1000 || got.Bytes > 150_000 {
		t.Errorf("got %+v", got)
	}
	f.expect(Filter{OldestFirst: true, Limit: 1}, fmt.Sprint(got.Removed))
}

func TestPrunedCallsLeaveNoBytes(t *testing.T) {
	const secret = "tell-nobody"
	dir := t.TempDir()
	f, operator := start(t, dir), start(t, dir)
	f.Warm()
	must(f.writer.conn.ExecContext(t.Context(), "PRAGMA secure_delete = 0")) // as the first release wrote
	for i := range 50 {
		f.run(aged(secret, 2), []byte(strings.Repeat(secret, 2*i*i)))
	}
	f.run(command("kept"), nil)
	must(operator.Prune(t.Context(), Limits{Before: time.Now().AddDate(0, 0, -1)}))
	f.expect(Filter{}, "kept")
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(string(must(os.ReadFile(path))), secret) {
			t.Errorf("%s still holds it", path)
		}
		return err
	}))
}

func TestPruneSparesFilesThatItDidNotMake(t *testing.T) {
	f := start(t, t.TempDir())
	id := f.run(aged("old", 2), printable(100_000))
	mine := f.filePath(id, "stdout.bak")
	check(os.WriteFile(mine, nil, 0o600))
	must(f.Prune(t.Context(), Limits{RetainDays: 1}))
	if left := must(os.ReadDir(f.filesDir())); len(left) != 1 || left[0].Name() != filepath.Base(mine) {
		t.Errorf("files: %v", left)
	}
}
