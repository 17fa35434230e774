package record

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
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
		f.upkeep.stop() // it would write while the size is measured
		got := must(f.Prune(t.Context(), Limits{MaxBytes: limit}))
		if disk := f.diskBytes(); disk > limit || disk < limit/2 || got.Bytes != disk {
			t.Errorf("output of %d: %+v, and %d on disk", size, got, disk)
		}
		f.expect(Filter{OldestFirst: true, Limit: 1}, fmt.Sprint(got.Removed))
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
	brief.run(command("flood"), printable(2<<20))
	check(brief.Close())
	check(f.Maintain(t.Context(), limits))
	f.expect(Filter{})

	f.run(command("flood"), printable(2<<20))
	testkit.Eventually(t, "the store prunes by itself", func() bool { return len(must(f.List(t.Context(), Filter{}))) == 0 })
}

func TestUpkeepKeepsWhatIsWithinTheLimits(t *testing.T) {
	f := start(t, t.TempDir())
	f.run(command("kept"), printable(256<<10))
	check(f.Maintain(t.Context(), Limits{MaxBytes: 4 << 20}))
	for range 100 {
		f.tidy(t.Context())
	}
	f.expect(Filter{}, "kept")
}
