package programs

import (
	"strings"
	"testing"
)

// What the rows mean is tested through the planner, in its testdata/plans.
func TestEveryRowParsesAndNamesItsProgramsOnce(t *testing.T) {
	checkRows(t, allRows())
	if global != 1<<(len(modeNotation)-1) || int(roleShell) != len(roleNotation)-1 {
		t.Error("the notation is out of step with the modes or the roles")
	}
}

func checkRows(t *testing.T, programs []program) {
	seen := map[string]bool{}
	for _, row := range programs {
		for name := range strings.FieldsSeq(row.names) {
			if seen[name] {
				t.Errorf("%s has two rows", name)
			}
			seen[name] = true
		}
		for name := range (&entry{program: &row}).ready().option {
			if len(name) < 2 || name[0] != '-' || len(name) > 2 && name[1] != '-' && row.modes&oneDash == 0 {
				t.Errorf("%s: %q can never match an option", row.names, name)
			}
		}
		if row.modes&wraps != 0 && row.plan == nil {
			t.Errorf("%s: nothing adds its run", row.names)
		}
		checkRows(t, row.subcommands)
	}
}
