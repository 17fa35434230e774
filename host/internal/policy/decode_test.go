package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

func describe(diags hcl.Diagnostics) string {
	var b strings.Builder
	for _, d := range diags {
		fmt.Fprintf(&b, "%d: %s: %s\n", d.Subject.Start.Line, d.Summary, d.Detail)
	}
	return b.String()
}

func TestDecodeErrors(t *testing.T) {
	for body, want := range map[string]string{
		`default = "alow"`:                  `Did you mean "allow"?`,
		`sandboxed = true`:                  "A string in quotes",
		`defaults = "ask"`:                  `Did you mean "default"?`,
		`presets = ["inspct"]`:              `Did you mean "inspect"?`,
		`alow "a" {}`:                       `Did you mean "allow"?`,
		`allow {}`:                          "Missing name",
		`deny "a" { raed = ["x"] }`:         `Did you mean "read"?`,
		`deny "a" { run = "rm *" }`:         "A list of strings",
		`deny "a" { run = [null] }`:         "Each item",
		`deny "a" { run = [" "] }`:          "it is empty",
		`deny "a" { run = ["echo 'a"] }`:    "not closed",
		"deny \"a\" { read = [\n\"a[\"] }":  "2: Invalid read pattern",
		`deny "a" { write = ["*/../x"] }`:   ".. after a wildcard",
		`test "t" { command = "ls" }`:       `"expect" is required`,
		`test "t" { expect = "ask" }`:       "either a command, or a tool",
		"default = \"x\"\nunanalyzed = 1\n": "2: Invalid unanalyzed",

		"deny \"a\" {\nread = [\"a\"]\nexcept = [\"{\"]\n}":              "3: Invalid except pattern",
		"test \"t\" {\ntool = \"x\"\ninput = \"y\"\nexpect = \"ask\"\n}": "is an object",
		"test \"t\" {\ntool = \"x\"\nexpect = null\n}":                   "A test expects",
	} {
		_, diags := decode(t, body, DecodeOptions{})
		wantText(t, describe(diags), want)
	}
}

func TestDecodeTests(t *testing.T) {
	p, diags := decode(t, `
test "one" {
  command = "make && git push"
  expect  = "ask"
}
test "two" {
  agent  = "reviewer"
  tool   = "read_file"
  input  = { file_path = ".env", limit = 2 }
  expect = "deny"
}`, DecodeOptions{})
	var got []string
	for _, test := range p.Tests {
		got = append(got, fmt.Sprint(test.Name, " ", test.Agent, " ", test.Tool, " ", string(test.Input), " ", test.Expect, " ", test.Range.Start.Line))
	}
	wantText(t, describe(diags)+strings.Join(got, "\n"), `one  local_exec {"command":"make \u0026\u0026 git push"} ask 2`, `two reviewer read_file {"file_path":".env","limit":2} deny 6`)
}

func TestLint(t *testing.T) {
	w := newWorld(t, "home/.ssh/id")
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
		inspect: "",
	} {
		p, diags := decode(t, body, DecodeOptions{Home: w.scope.Home, Agents: []string{"builder"}})
		if got := describe(append(diags, p.Lint()...)); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", body, got, want)
		}
	}
}

func TestLintTools(t *testing.T) {
	p, _ := decode(t, `deny "a" { tool = ["writefile", "jira_*"] }`, DecodeOptions{})
	if diags := p.LintTools([]string{"write_file", "jira_list"}); len(diags) != 1 || !strings.Contains(describe(diags), `Did you mean "write_file"?`) {
		t.Errorf("got %s", describe(diags))
	}
}

func TestStarter(t *testing.T) {
	w := newWorld(t, "work/go.mod", "work/package.json")
	inside := func(text string) string { return strings.TrimSuffix(strings.TrimPrefix(text, "policy {"), "}\n") }
	j := w.judge(inside(Starter(w.scope.Workspace)))
	w.expect(j, Allow, "go test ./...", "npm test", "git status", "write work/a/b.go", "write work/.gitignore", "read work/.env.example")
	w.expect(j, Ask, "cargo test", "npm publish", "write work/.git/hooks/pre-commit", "write work/.git/config", "write work/.mcp.json", "write elsewhere")
	w.expect(j, Deny, "read work/.env.local", "read home/.ssh/id_rsa", "read home/.aws/credentials", "write home/.ssh/authorized_keys")

	for _, toolchain := range toolchains() {
		w.put("work/" + toolchain.markers[0])
	}
	for _, text := range []string{Starter(w.scope.Workspace), Starter(w.at("empty"))} {
		p, diags := decode(t, inside(text), DecodeOptions{Home: w.scope.Home})
		if problems := describe(append(diags, p.Lint()...)); problems != "" {
			t.Errorf("the starter is not clean: %s\n%s", problems, text)
		}
	}
}
