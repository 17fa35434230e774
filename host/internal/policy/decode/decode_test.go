package decode

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
)

// read decodes the inside of a policy block, and lists its problems by line.
func read(body string) (*policy.Policy, string) {
	block := hclblock.Parse("config.hcl", []byte(body), "/home/me")
	p := Policy(block)
	var problems strings.Builder
	for _, d := range block.Finish() {
		fmt.Fprintf(&problems, "%d: %s: %s\n", d.Subject.Start.Line, d.Summary, d.Detail)
	}
	return p, problems.String()
}

func TestDecodeErrors(t *testing.T) {
	for body, want := range map[string]string{
		`default = "alow"`:                  `Did you mean "allow"?`,
		`sandboxed = true`:                  "must be text in double quotes",
		`defaults = "ask"`:                  `Did you mean "default"?`,
		`presets = ["inspct"]`:              `Did you mean "inspect"?`,
		`alow "a" {}`:                       `Did you mean "allow"?`,
		`allow {}`:                          "has one name",
		`deny "a" { raed = ["x"] }`:         `Did you mean "read"?`,
		`deny "a" { run = "rm *" }`:         "must be a list",
		`deny "a" { run = [null] }`:         "Each item",
		`deny "a" { run = [" "] }`:          "it is empty",
		`deny "a" { run = ["echo 'a"] }`:    "not closed",
		"deny \"a\" { read = [\n\"a[\"] }":  "2: Invalid read pattern",
		`deny "a" { write = ["*/../x"] }`:   ".. after a wildcard",
		`test "t" { command = "ls" }`:       "needs expect",
		`test "t" { expect = "ask" }`:       "either a command, or a tool",
		"default = \"x\"\nunanalyzed = 1\n": "2: Invalid value: unanalyzed",

		"deny \"a\" {\nread = [\"a\"]\nexcept = [\"{\"]\n}":              "3: Invalid except pattern",
		"test \"t\" {\ntool = \"x\"\ninput = \"y\"\nexpect = \"ask\"\n}": "must be an object",
		"test \"t\" {\ntool = \"x\"\nexpect = null\n}":                   "needs expect",
	} {
		if _, problems := read(body); !strings.Contains(problems, want) {
			t.Errorf("%s\ngot %q, want %q", body, problems, want)
		}
	}
}

func TestDecodeTests(t *testing.T) {
	p, problems := read(`
test "one" {
  command = "make && git push"
  expect  = "ask"
}
test "two" {
  agent  = "reviewer"
  tool   = "read_file"
  input  = { file_path = ".env", limit = 2 }
  expect = "deny"
}`)
	var got []string
	for _, test := range p.Tests {
		got = append(got, fmt.Sprint(test.Name, " ", test.Agent, " ", test.Tool, " ", string(test.Input), " ", test.Expect, " ", test.Range.Start.Line))
	}
	want := []string{`one  local_exec {"command":"make \u0026\u0026 git push"} ask 2`, `two reviewer read_file {"file_path":".env","limit":2} deny 6`}
	if problems != "" || !slices.Equal(got, want) {
		t.Errorf("got %q and %q", got, problems)
	}
}

func TestRulesMayShareANameAndSetNull(t *testing.T) {
	p, problems := read("default = null\ndeny \"a\" { agents = null }\ndeny \"a\" { agents = [] }")
	if problems != "" || p.Default != policy.Ask || !p.Rules[0].AppliesTo("x") || p.Rules[1].AppliesTo("x") {
		t.Errorf("got %+v and %q", p, problems)
	}
}
