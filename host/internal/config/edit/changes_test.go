package edit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/hcltext"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFile makes a configuration that holds src, or none if src is empty.
func newFile(t *testing.T, src string) File {
	f := File{Path: filepath.Join(t.TempDir(), "config.hcl"), StateDir: t.TempDir()}
	if src != "" {
		must(t, os.WriteFile(f.Path, []byte(src), 0o600))
	}
	return f
}

func contents(t *testing.T, f File) string {
	t.Helper()
	src, err := os.ReadFile(f.Path)
	must(t, err)
	return string(src)
}

func add(capability string) Change    { return UpdateAgent("a", Agent{Add: []string{capability}}) }
func remove(capability string) Change { return UpdateAgent("a", Agent{Remove: []string{capability}}) }
func holding(list string) string      { return "agent \"a\" {\n  capabilities = " + list + "\n}\n" }

var changes = []struct {
	name          string
	change        Change
	before, after string
}{
	{"a value", Set("execution.enabled", "true"),
		"# é\nexecution   {\n\tenabled=false   # note\n}", "# é\nexecution   {\n\tenabled=true   # note\n}"},
	{"a new setting", Set("execution.enabled", "true"),
		"execution {\n\toutput_bytes = 9 /* a\nb */\n\t# last\n}\n", "execution {\n\toutput_bytes = 9 /* a\nb */\n\tenabled      = true\n\t# last\n}\n"},
	{"a block on one line", Set("execution.enabled", "true"),
		"execution { output_bytes = 9 } # note\n", "execution {\n  output_bytes = 9\n  enabled      = true\n} # note\n"},
	{"an empty block", Set("execution.enabled", "true"), "execution {}\n", "execution {\n  enabled = true\n}\n"},
	{"a block after a comment with no newline", Set("execution.enabled", "true"),
		"\n# note", "\n# note\n\nexecution {\n  enabled = true\n}\n"},
	{"a bare word", Set("policy.default", "deny"), "policy {\n}\n", "policy {\n  default = \"deny\"\n}\n"},
	{"a heredoc", Set("agent.a.runtime", "native"),
		"agent \"a\" {\n  runtime = <<E\nx\nE\n}\n", "agent \"a\" {\n  runtime = \"native\"\n}\n"},
	{"a value that tries to leave its block", Set("agent.a.working_directory", "1\n}\nx {"),
		"agent \"a\" {\n}\n", "agent \"a\" {\n  working_directory = \"1\\u000a}\\u000ax {\"\n}\n"},
	{"a nested block", Set("agent.a.sandbox.hidden", `["x"] # dropped`),
		"agent \"a\" {}\n", "agent \"a\" {\n  sandbox {\n    hidden = [\"x\"]\n  }\n}\n"},
	{"unset", Unset("execution.enabled"), "execution {\n  enabled = true\n}\n", "execution {\n}\n"},
	{"unset before a comment", Unset("execution.enabled"),
		"execution {\n  # above\n  enabled = true /* a */ # b\n  # below\n}\n", "execution {\n  # above\n  # below\n}\n"},
	{"unset in a block on one line", Unset("execution.enabled"), "execution { enabled = true } # note\n", "execution { } # note\n"},

	{"add to an empty list", add("search"), holding(`[]`), holding(`["search"]`)},
	{"add to a line", add("search"), holding(`["terminal"] # note`), holding(`["terminal", "search"] # note`)},
	{"add again", add("search"), holding(`["search"]`), holding(`["search"]`)},
	{"add to lines", add("search"),
		holding("[\n    \"terminal\" # a, b\n  ]"), holding("[\n    \"terminal\", # a, b\n    \"search\",\n  ]")},
	{"add to empty lines", add("search"), holding("[ # none\n  ]"), holding("[ # none\n    \"search\",\n  ]")},
	{"remove the first", remove("search"), holding(`["search", "terminal"]`), holding(`["terminal"]`)},
	{"remove the last", remove("search"), holding(`["terminal", "search"]`), holding(`["terminal"]`)},
	{"remove the only one", remove("search"), holding(`["search",]`), holding(`[]`)},
	{"remove a line", remove("search"),
		holding("[\n    \"terminal\", # why\n    \"search\",\n  ]"), holding("[\n    \"terminal\", # why\n  ]")},
	{"remove what makes the file invalid", remove("serch"), holding(`["serch"]`), holding(`[]`)},
	{"a whole list", UpdateAgent("a", Agent{Capabilities: []string{"file_read", "search"}}),
		holding(`["terminal", "search"]`), holding(`["search", "file_read"]`)},
	{"the built-in agent", UpdateAgent("default", Agent{Add: []string{"local_execution"}}),
		"# note\n", "# note\n\nagent \"default\" {\n  capabilities = [\"file_read\", \"search\", \"local_execution\"]\n}\n"},
	{"create", CreateAgent("b", Agent{WorkingDirectory: new("~/src"), Runtime: new("external")}), "agent \"a\" {}\n",
		"agent \"a\" {}\n\nagent \"b\" {\n  capabilities      = []\n  working_directory = \"~/src\"\n  runtime           = \"external\"\n}\n"},
	{"delete", DeleteAgent("a"), "# one\n\nagent \"a\" {\n  # its own\n}\n\n# two\nagent \"b\" {}\n", "# one\n\n# two\nagent \"b\" {}\n"},
	{"delete the last", DeleteAgent("a"), "record {}\n\nagent \"a\" {}\n", "record {}\n\nagent \"default\" {\n  capabilities = []\n}\n"},
	{"delete all there is", SetPolicy(""), "policy {}\n", placeholder},

	{"move a plugin", SetPlugin("x", "new", ""),
		"plugin \"x\" {\n  directory = \"old\"\n  sha256 = \"0\"\n  settings = {}\n}\n", "plugin \"x\" {\n  directory = \"new\"\n  settings = {}\n}\n"},
	{"add a plugin", SetPlugin("x", "dir", strings.Repeat("a", 64)),
		"# note\n", "# note\n\nplugin \"x\" {\n  directory = \"dir\"\n  sha256    = \"" + strings.Repeat("a", 64) + "\"\n}\n"},
	{"switch a plugin off", EnablePlugin("shell", false), "# note\n", "# note\n\nplugin \"shell\" {\n  enabled = false\n}\n"},
	{"switch a plugin on", EnablePlugin("shell", true), "plugin \"shell\" { enabled = false }\n", "plugin \"shell\" { enabled = true }\n"},
	{"the policy", SetPolicy("# new\r\npolicy {\r\n  default = \"deny\"\r\n}\r\n"),
		"# old\npolicy {}\n\n# theirs\nrecord {}\n", "# new\npolicy {\n  default = \"deny\"\n}\n\n# theirs\nrecord {}\n"},
	{"a comment after the policy", SetPolicy("policy {}\n# mine"), "policy {}\nrecord {}\n", "policy {}\n# mine\n\nrecord {}\n"},
	{"the items of a list", SetItems("sandbox.hidden", []string{"~/c", "~/a"}),
		"sandbox {\n  hidden = [\n    \"~/a\", # why\n    \"~/b\",\n  ]\n}\n", "sandbox {\n  hidden = [\n    \"~/a\", # why\n    \"~/c\",\n  ]\n}\n"},
	{"a first policy", SetPolicy("policy {}"), "# one\n", "# one\n\npolicy {}\n"},
	{"a broken file", Replace([]byte("record {}\n")), "execution {\n", "record {}\n"},
}

func TestChanges(t *testing.T) {
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	forms := map[string]func(string) string{
		"plain":        func(text string) string { return text },
		"BOM and CRLF": func(text string) string { return "\ufeff" + crlf(text) },
		"UTF-16": func(text string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			must(t, err)
			return encoded
		},
	}
	for _, tt := range changes {
		for name, form := range forms {
			draft, err := newFile(t, form(tt.before)).Draft(t.Context(), tt.change)
			if err != nil {
				t.Errorf("%s, %s: %v", tt.name, name, err)
			} else if got := string(draft.after); got != form(tt.after) {
				t.Errorf("%s, %s:\n got %q\nwant %q", tt.name, name, got, form(tt.after))
			}
		}
	}
}

func TestUntouchedBytesStay(t *testing.T) {
	const before = "# caf\xe9\r\nexecution {\n  enabled = false\r\n}\n# end\r"
	f := newFile(t, before)
	_, err := f.Commit(t.Context(), Set("execution.enabled", "true"))
	must(t, err)
	if got, want := contents(t, f), strings.Replace(before, "false", "true", 1); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRefusedChanges(t *testing.T) {
	const src = "agent \"a\" {\n  capabilities = [\"local_execution\"]\n}\n"
	for want, change := range map[string]Change{
		`Did you mean "enabled"?`:         Set("execution.enable", "true"),
		"true or false":                   Set("execution.enabled", "on"),
		"does not name a setting":         Set("enabled", "true"),
		"environment.set is an object":    Set("environment.set.A", "b"),
		"is not set":                      Unset("execution.enabled"),
		"already exists":                  CreateAgent("a", Agent{}),
		"Invalid agent name":              CreateAgent("a\nb", Agent{}),
		`no agent "default"`:              UpdateAgent("default", Agent{}),
		`no agent "b"`:                    DeleteAgent("b"),
		`Did you mean "search"?`:          add("serch"),
		`Did you mean "local_execution"?`: remove("local_exec"),
		"both added and removed":          UpdateAgent("a", Agent{Add: []string{"search"}, Remove: []string{"search"}}),
		"its own shell":                   UpdateAgent("a", Agent{Runtime: new("external")}),
		"only UTF-8":                      UpdateAgent("a", Agent{WorkingDirectory: new("caf\xe9")}),
		`no plugin "jira"`:                EnablePlugin("jira", true),
		"config.hcl:6:1: error: Outside":  SetPolicy("policy {}\nexecution { enabled = true }"),
		"is empty":                        Replace([]byte(" \n")),
		"Unclosed":                        Replace([]byte("execution {")),
	} {
		f := newFile(t, src)
		if _, err := f.Commit(t.Context(), change); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
		if got := contents(t, f); got != src {
			t.Errorf("%s: the file became %q", want, got)
		}
	}
}

func TestPolicyText(t *testing.T) {
	for _, tt := range []struct {
		src, text string
		line      int
	}{
		{"# one\r\npolicy {\r\n  # two\r\n}\r\n", "# one\npolicy {\n  # two\n}", 1},
		{"record {} # theirs\n\n# a\n\n/* b */\npolicy {} # c\n# d\n\n# theirs\nhistory {}\n", "# a\n\n/* b */\npolicy {} # c\n# d", 3},
		{"policy {} # a\n# theirs\nrecord {}\n", "policy {} # a", 1},
		{"policy {}\n\n# a", "policy {}\n\n# a", 1},
		{"# one", "", 3},
	} {
		c, err := config.Parse("config.hcl", []byte(tt.src))
		must(t, err)
		if text, line := Policy(c); text != tt.text || line != tt.line {
			t.Errorf("Policy of %q = %q, %d", tt.src, text, line)
		}
	}
}

func TestAnyTextSurvivesQuoting(t *testing.T) {
	piece := rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\r", "\t", "\x1b", "a", "n", " ", "#", "é", "😀", "\u202e", "\U000e0041"})
	texts := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "") })
	for seed := range 3000 {
		text := texts.Example(seed)
		c, err := config.Parse("config.hcl", []byte("environment { set = { A = "+hcltext.Quote(text)+" } }"))
		if err != nil || c.Environment.Set["A"] != text {
			t.Fatalf("%q, written as %s, does not read back: %v", text, hcltext.Quote(text), err)
		}
	}
}
