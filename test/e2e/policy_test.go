//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func policyDecision(s *testkit.Scratch, command string) string {
	var verdict struct{ Decision string }
	s.JSON(&verdict, "policy", "check", command)
	return verdict.Decision
}

func TestPolicyHoldsForEveryTool(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + "deny \"secrets\" {\nread = [\"**/.env\"]\nreason = \"Ask the operator.\"\n}"})
	s.Put("sub/.env", "needle\n")
	s.Put("main.go", "needle\n")
	if err := os.Symlink("sub/.env", s.Path("alias")); err != nil {
		t.Fatal(err)
	}
	host := s.MCP()
	for _, c := range []struct {
		tool         string
		input        testkit.Input
		code, saying string
	}{
		{"read_file", testkit.Input{"file_path": "alias"}, "denied", "Ask the operator."},
		{"edit_file", testkit.Input{"file_path": "sub/.env", "old_string": "n", "new_string": "m"}, "denied", "Ask the operator."},
		{"local_exec", testkit.Input{"command": "touch ran; cd sub && cat .e*"}, "denied", "Ask the operator."},
		{"local_exec", testkit.Input{"command": "grep -r needle ."}, "approval_required", "--exclude"},
		{"write_file", testkit.Input{"file_path": s.Config, "content": ""}, "denied", "configuration"},
		{"list_directory", testkit.Input{"path": s.State}, "denied", "state folder"},
	} {
		if result := host.Call(c.tool, c.input); result.Code() != c.code || !strings.Contains(result.Message(), c.saying) {
			t.Errorf("%s %v: got %s", c.tool, c.input, result.Text())
		}
	}
	if _, err := os.Stat(s.Path("ran")); err == nil {
		t.Error("a part of a denied command ran")
	}
	for tool, input := range map[string]testkit.Input{"search": {"pattern": "needle", "glob": "*"}, "find_files": {"pattern": "*"}, "list_directory": {"depth": 3}} {
		if text := host.OK(tool, input).Text(); strings.Contains(text, ".env") || !strings.Contains(text, "main.go") {
			t.Errorf("%s shows %s", tool, text)
		}
	}
}

func TestPolicyReplay(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `allow "a" { run = ["echo *"] }`})
	host := s.MCP()
	s.OK("approvals", "approve", host.Call("local_exec", testkit.Input{"command": "id"}).RequestID(), "--scope", "always")
	for _, command := range []string{"id", "id", "echo a", "echo b", "echo a", "touch made"} {
		host.Call("local_exec", testkit.Input{"command": command})
	}
	host.Call("write_file", testkit.Input{"file_path": s.Config, "content": ""})
	before := s.Get(s.Config)
	if out := s.OK("policy", "replay", s.Put("same.hcl", before)); !strings.HasPrefix(out, "0 of 8 ") {
		t.Errorf("the same policy gives %s", out)
	}

	draft := s.Put("draft.hcl", "policy {\nallow \"a\" {\nrun = [\"echo *\", \"touch *\"]\nwrite = [\"/**\"]\n}\ndeny \"d\" { run = [\"echo a\"] }\n}")
	var changes []struct {
		Summary, Was, Decision string
		Count                  int
	}
	s.JSON(&changes, "policy", "replay", draft)
	if got := fmt.Sprint(changes); got != "[{touch made ask allow 1} {echo a allow deny 2}]" {
		t.Errorf("got %s", got)
	}
	if out := s.OK("policy", "replay", draft); !strings.Contains(out, "draft.hcl:6") {
		t.Errorf("the draft's rule is not named in %s", out)
	}
	if _, err := os.Stat(s.Path("made")); err == nil || s.Get(s.Config) != before {
		t.Error("a replay changed something")
	}
	if out := s.Run("policy", "replay", s.Put("other.hcl", `agent "other" {}`)); !strings.Contains(out.Stderr, "8 not replayed") {
		t.Errorf("calls of an agent that is gone give %+v", out)
	}
	if out := s.Run("policy", "replay", "missing.hcl"); out.Code == 0 {
		t.Error("a missing draft passes for an empty one")
	}
}

func TestPolicySuggest(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	const rules = `ask "gated" { run = ["id *"] }` + "\n"
	s.Set(testkit.Setup{Policy: rules})
	host := s.MCP()
	answer := func(verb string, commands ...string) {
		for _, command := range commands {
			input := testkit.Input{"command": command}
			s.OK("approvals", verb, host.Call("local_exec", input).RequestID())
			host.Call("local_exec", input)
		}
	}
	const odd = `echo '${a} "*"' > 'out [1]'`
	spared := []string{odd, odd, "uname -s", "uname -s", "echo build a", "echo build b", "echo build c", "echo drop a", "echo drop b", "echo drop c"}
	answer("approve", slices.Concat(spared, []string{"uname -a", "id", "id"})...)
	answer("deny", "echo drop all")

	suggested := s.OK("policy", "suggest")
	if !strings.Contains(suggested, `ask rule "gated"`) {
		t.Errorf("nothing says why id gets no rule:\n%s", suggested)
	}
	s.Set(testkit.Setup{Policy: rules + suggested})
	for want, commands := range map[string][]string{"allow": append(spared, "echo build d"), "ask": {"uname -a", "echo drop all", "echo x", "uname -s > 'out 1'", "id"}} {
		for _, command := range commands {
			if got := policyDecision(s, command); got != want {
				t.Errorf("%s: got %s, want %s under\n%s", command, got, want, suggested)
			}
		}
	}
	if again := s.OK("policy", "suggest"); strings.Contains(again, `allow "`) {
		t.Errorf("rules in force are suggested again:\n%s", again)
	}
}

func TestPolicyKeepsTheRecordFromAgents(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put("draft.hcl", "policy {}\n")
	host := s.MCP()
	for _, args := range []string{"suggest", "replay draft.hcl"} {
		if result := host.Exec(filepath.Join(testkit.BinDir(t), "errand") + " policy " + args); !strings.Contains(result.Str("stderr"), "refusing to open the record") {
			t.Errorf("%s: got %s", args, result.Text())
		}
	}
}

func TestPolicyExamplesRaiseNoWarning(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	examples, _ := filepath.Glob(filepath.Join(testkit.Root(), "examples/policies/*.hcl"))
	if len(examples) == 0 {
		t.Fatal("there are no examples")
	}
	for _, example := range examples {
		if out := s.Run("config", "validate", "--config", example); out.Code != 0 || strings.Contains(strings.ToLower(out.Stdout+out.Stderr), "warning") {
			t.Errorf("%s: %+v", example, out)
		}
	}
}
