//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestASearchAsksOnlyAboutFilesThatItWouldRead(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + `deny "secrets" { read = ["**/.env*", "**/*.pem"] }`})
	for _, name := range []string{"main.go", ".env", ".env.json", "node_modules/p/test.pem"} {
		s.Put(name, "needle\n")
	}
	s.Put(".gitignore", "node_modules/\n")
	s.MCP().Exec("git init -q && git add main.go")
	expect := func(want string, commands ...string) {
		t.Helper()
		for _, command := range commands {
			if got := policyDecision(s, command); got != want {
				t.Errorf("%s: got %s, want %s", command, got, want)
			}
		}
	}
	expect("allow", "rg needle", "rg -t go needle", "git grep needle", "grep -r --exclude='.env*' --exclude-dir=node_modules needle .")
	expect("ask", "rg -t json needle", "rg -g '*.json' needle", "rg -u needle", "git grep --untracked needle", "grep -r --exclude='.env*' needle .")
	s.Put(".ignore", "!.env\n")
	expect("ask", "rg needle")
}

func TestAlwaysCoversTheNextCommitMessage(t *testing.T) {
	s := askingScratch(t, "")
	host := s.MCP()
	s.OK("approvals", "approve", expectRequest(t, host, `git commit -m "the first"`), "--scope", "always")
	for command, want := range map[string]string{
		"git commit -m \"$(cat <<'EOF'\nthe second\nEOF\n)\"": "allow",
		"git commit -m second":                                "allow",
		"git commit -m second --amend":                        "ask",
	} {
		var verdict struct {
			Effects []struct {
				Effect   struct{ Words []struct{ Text string } }
				Decision string
			}
		}
		s.JSON(&verdict, "policy", "check", command)
		var got []string
		for _, judged := range verdict.Effects {
			if len(judged.Effect.Words) > 0 && judged.Effect.Words[0].Text == "git" {
				got = append(got, judged.Decision)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
