package record

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/errand/errand/internal/sqlitedb"
)

// Each fixture is a dump of a record that a released schema wrote, and never changes.
func TestEverySchemaVersionMigrates(t *testing.T) {
	for version := 1; version <= len(migrations); version++ {
		dir := t.TempDir()
		old := must(sqlitedb.Open(filepath.Join(dir, "record.db"), nil))
		must(old.Exec(string(must(os.ReadFile(fmt.Sprintf("testdata/version%d.sql", version))))))
		check(old.Close())

		f := start(t, dir)
		f.run(command("new"), nil)
		f.expect(Filter{Agent: "builder"}, "new", "sleep 60", ".env", "echo hi")
		f.expect(Filter{State: Interrupted}, "sleep 60")
		f.expect(Filter{State: Refused, Decision: "deny"}, ".env")
		row := f.get("1j791320g00abcde")
		if row.State != Finished || *row.Rule != (Rule{"echo", "/etc/errand.hcl", 12}) || row.DurationMS != 3 || row.Time.Year() != 2026 {
			t.Errorf("version %d: %+v", version, row)
		}
		if got := must(f.ReadOutput(t.Context(), row.CallID, Stdout, 0, 99)); string(got.Data) != "hi\n" {
			t.Errorf("version %d: %+v", version, got)
		}
		const shape = `SELECT t.name || c.name || c.type FROM sqlite_schema t, pragma_table_info(t.name) c
			UNION SELECT i.name || c.seqno || c.name FROM sqlite_schema i, pragma_index_info(i.name) c`
		fresh := must(column[string](t.Context(), start(t, t.TempDir()).db, shape))
		if got := must(column[string](t.Context(), f.db, shape)); !slices.Equal(got, fresh) {
			t.Errorf("version %d migrates to %q, but a new record has %q", version, got, fresh)
		}
	}
}
