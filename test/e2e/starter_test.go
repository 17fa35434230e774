//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// awayFromTmp holds the scratch machines that use the starter, which allows all of /tmp.
const awayFromTmp = "/var/tmp"

// useStarter does what the README says, and reports whether that switched the sandbox on.
func useStarter(t *testing.T, s *testkit.Scratch, flags ...string) bool {
	t.Helper()
	if err := os.Remove(s.Config); err != nil {
		t.Fatal(err)
	}
	said := s.OK(append([]string{"config", "init"}, flags...)...)
	s.OK("config", "set", "execution.enabled", "true")
	return strings.Contains(said, "The sandbox is on.")
}

func useSandboxedStarter(t *testing.T, s *testkit.Scratch) {
	t.Helper()
	if !useStarter(t, s) {
		t.Skip("this machine lacks the full sandbox; `errand doctor` says why")
	}
}

// project is a furnished machine with things that history does not keep.
func project(t *testing.T) *testkit.Scratch {
	t.Helper()
	s := furnished(t, ".env.example", "node_modules/a/index.js", "web/dist/app.js", "web/app.js")
	s.Put(".gitignore", ".env\nnode_modules/\ndist/\n")
	const overHistorysLimit = 65 << 20
	if err := os.Truncate(s.Put("large/data.db", ""), overHistorysLimit); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestDecisionsOfTheStarter(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"starter", "git", "go", "node", "python", "rust", "lasting"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := project(t)
			useStarter(t, s, "--no-sandbox")
			expectDecisions(t, s, table)
		})
	}
	for _, table := range []string{"lasting", "sandboxed"} {
		t.Run(table+" in the sandbox", func(t *testing.T) {
			t.Parallel()
			s := project(t)
			useSandboxedStarter(t, s)
			expectDecisions(t, s, table)
		})
	}
	t.Run("no_history", func(t *testing.T) {
		t.Parallel()
		s := project(t)
		useStarter(t, s)
		s.OK("config", "set", "history.enabled", "false")
		expectDecisions(t, s, "no_history")
	})
}
