package lint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy/preset"
)

func describe(diags hcl.Diagnostics) string {
	var b strings.Builder
	for _, d := range diags {
		fmt.Fprintf(&b, "%d: %s: %s\n", d.Subject.Start.Line, d.Summary, d.Detail)
	}
	return b.String()
}

// parse loads a configuration whose policy block holds body.
func parse(t testing.TB, body string) *config.Config {
	t.Helper()
	c, err := config.Parse("config.hcl", []byte("policy {\n"+body+"\n}\nagent \"builder\" {}"))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLint(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	if err := os.Mkdir(filepath.Join(home, ".ssh"), 0o700); err != nil {
		t.Fatal(err)
	}
	inspect, _ := preset.Source("inspect")
	const overridden = "always overridden"
	rules := func(kind, allow, deny string) string {
		return fmt.Sprintf("allow \"a\" { %[1]s = [%[2]q] }\ndeny \"d\" { %[1]s = [%[3]q] }", kind, allow, deny)
	}
	for body, want := range map[string]string{
		`allow "a" {}`: "has no run",
		"deny \"a\" {\nrun = [\"x\"]\nagents = [\"bulder\"]\n}":       `Did you mean "builder"?`,
		"deny \"a\" {\nrun = [\"x\"]\nagents = []\n}":                 "empty list of agents",
		"deny \"a\" {\nrun = [\"git push\"]\nexcept = [\"git *\"]\n}": "except list",
		`allow "a" { run = ["make && make test"] }`:                   "judged alone",
		`allow "a" { run = ["git -C x log"] }`:                        "",
		`allow "a" { run = ["CI=1 make"] }`:                           "without the variables",
		`allow "a" { run = ["npm test:*"] }`:                          "a space and a *",
		`deny "a" { read = ["$HOME/.ssh/**"] }`:                       "not expanded",
		`deny "a" { read = ["~/.ssh"] }`:                              `nothing in it; write "~/.ssh/**"`,
		`deny "a" { read = ["~/.ssh", "~/.ssh/*"] }`:                  "",
		`deny "a" { read = ["~/.ssh", "**/.ssh/**"] }`:                "",
		`deny "a" { run = ["rm -rf $HOME"] }`:                         "not expanded",
		`allow "a" { run = ["timeout 5 make"] }`:                      "only the wrapper",
		`allow "a" { tool = ["write_file"] }`:                         "run, read or write",
		`deny "a" { tool = ["Bash(ls)"] }`:                            "tool's name",

		rules("run", "git push origin *", "git push *"): overridden,
		rules("run", "/bin/rm -i x*", "rm *"):           overridden,
		rules("run", "git {a,b}", "git ?"):              overridden,
		rules("run", "git *", "git push *"):             "",
		rules("run", "git p*", "git push"):              "",
		rules("run", "git push *", "git push"):          "",
		rules("read", "a/b/*.go", "a/**"):               overridden,
		rules("read", "~/a/.env", "**/.env"):            overridden,
		rules("write", "a/*.pem", "**/*.pem"):           overridden,
		rules("write", "**", "**"):                      overridden,
		rules("write", "**", "a/**"):                    "",
		rules("write", "ab/**", "a/**"):                 "",
		rules("write", "~/a/b", "a/**"):                 "",
		rules("write", "../a", "**"):                    "",
		rules("tool", "jira_list", "jira_*"):            overridden,

		"allow \"a\" { run = [\"rm x\"] }\ndeny \"d\" {\nrun = [\"rm *\"]\nexcept = [\"rm x\"]\n}":    "",
		"allow \"a\" { run = [\"rm x\"] }\ndeny \"d\" {\nrun = [\"rm *\"]\nagents = [\"builder\"]\n}": "",
		string(inspect): "",
	} {
		if got := describe(Policy(parse(t, body))); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", body, got, want)
		}
	}
}

func TestLintTools(t *testing.T) {
	c := parse(t, `deny "a" { tool = ["writefile", "jira_*"] }`)
	if diags := Tools(c.Policy, []string{"write_file", "jira_list"}); len(diags) != 1 || !strings.Contains(describe(diags), `Did you mean "write_file"?`) {
		t.Errorf("got %s", describe(diags))
	}
}

func TestAClientsOwnToolIsNoUnknownTool(t *testing.T) {
	for pattern, warnings := range map[string]int{
		"mcp__github__merge*": 0, "mcp_github_merge*": 0, "WebSearch": 0,
		"mcp__errand__search": 1, "mcp_errand_search": 1, "Search": 1, "Write_File": 1,
	} {
		c := parse(t, fmt.Sprintf(`ask "a" { tool = [%q] }`, pattern))
		if diags := Tools(c.Policy, []string{"search", "write_file"}); len(diags) != warnings {
			t.Errorf("%s: got %q", pattern, describe(diags))
		}
	}
}

// manyRules returns rules that share their first word, of which only the last two overlap.
func manyRules(count int) string {
	var b strings.Builder
	for n := range count / 2 {
		fmt.Fprintf(&b, "allow \"a\" { run = [\"git a%[1]d *\"] }\ndeny \"d%[1]d\" { run = [\"git d%[1]d *\"] }\n", n)
	}
	fmt.Fprintf(&b, `allow "last" { run = ["git d%d now"] }`, count/2-1)
	return b.String()
}

func TestAnOverrideIsFoundAmongManyRules(t *testing.T) {
	got := describe(Policy(parse(t, manyRules(8*maxCandidates))))
	if strings.Count(got, "\n") != 1 || !strings.Contains(got, `in allow rule "last" never decides`) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkLint(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		c := parse(b, manyRules(count))
		b.Run(fmt.Sprint(count, " rules"), func(b *testing.B) {
			for b.Loop() {
				if warnings := Policy(c); len(warnings) != 1 {
					b.Fatalf("got %d warnings, want 1", len(warnings))
				}
			}
		})
	}
}

func TestOnlyTheFirstUnknownAgentsGetASuggestion(t *testing.T) {
	got := describe(Policy(parse(t, strings.Repeat("allow \"a\" {\nrun = [\"x\"]\nagents = [\"bulder\"]\n}\n", 150))))
	if warnings, suggestions := strings.Count(got, "Unknown agent"), strings.Count(got, "Did you mean"); warnings != 150 || suggestions != 100 {
		t.Errorf("got %d warnings and %d suggestions, want 150 and 100", warnings, suggestions)
	}
}
