//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// checkout is a repository of Go's source, 11,000 files, beside 100,000 ignored
// ones. Each further tenth is 11,000 small files more.
func checkout(b *testing.B, tenths int) (s *testkit.Scratch, directly func(command string)) {
	s = testkit.New(b)
	s.Set(testkit.Setup{Extra: "sandbox { enabled = true }"})
	directly = func(command string) {
		cmd := exec.Command("bash", "--noprofile", "--norc", "-c", command)
		cmd.Dir, cmd.Env = s.Work, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
	directly(fmt.Sprintf(`set -e; cp -r "$(go env GOROOT)/src/." .; chmod -R u+w .
		for ((n = 1100; n < %d * 1100; n++)); do mkdir -p more/$((n / 100))/$n; for f in {1..10}; do echo $n $f >more/$((n / 100))/$n/$f; done; done
		echo node_modules/ >.gitignore; echo 'echo $$ >touched' >step.sh
		git init -q; git add .; git -c gc.auto=0 -c user.name=n -c user.email=n@example.invalid commit -qm one
		for n in {1..2000}; do mkdir -p node_modules/p$n; touch node_modules/p$n/{1..50}; done; sync`, tenths))
	return s, directly
}

// BenchmarkHistory times a command that changes one file unseen, in the sandbox. It
// reports the later ones as a ratio to the command alone, the first in a new state
// folder and in a new session as ratios to `git status`, and the memory afterward.
func BenchmarkHistory(b *testing.B) {
	for _, tenths := range []int{1, 10} {
		b.Run(fmt.Sprint(tenths*11_000, " files"), func(b *testing.B) {
			s, directly := checkout(b, tenths)
			var m *testkit.MCP
			step := func() {
				if got := changedFiles(m.Exec("sh step.sh")); !slices.Equal(got, []string{"touched"}) {
					b.Fatalf("it changed %q", got)
				}
			}
			status := testkit.Seconds(5, func() { directly("git status --short") })
			m = s.MCP()
			first := testkit.Seconds(1, step)
			firstMiB := testkit.Mebibytes(m.Process.Pid)
			if err := m.Close(); err != nil {
				b.Fatal(err)
			}
			m = s.MCP()
			nextSession := testkit.Seconds(1, step)

			compare(b, 200, step, func() { directly("sh step.sh") })
			b.ReportMetric(first/status, "first-x-status")
			b.ReportMetric(nextSession/status, "next-session-x-status")
			b.ReportMetric(max(firstMiB, testkit.Mebibytes(m.Process.Pid)), "MiB-all-processes")
			b.ReportMetric(1000*status, "status-ms")
		})
	}
}

// BenchmarkRipgrepAsACommand searches the checkout in the sandbox, under a rule
// that makes errand find out which files rg would read.
func BenchmarkRipgrepAsACommand(b *testing.B) {
	s, directly := checkout(b, 1)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + `deny "secrets" { read = ["**/.env"] }`, Extra: "sandbox { enabled = true }"})
	m := s.MCP()
	const search = "rg -n ErrDeadlineExceeded"
	compare(b, 20, func() { m.Exec(search) }, func() { directly(search) })
}
