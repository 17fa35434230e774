package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func refusal(t *testing.T, path, src string) *Error {
	t.Helper()
	_, err := Parse(path, []byte(src))
	refused, ok := errors.AsType[*Error](err)
	if !ok {
		t.Fatalf("%.200q was not refused: %v", src, err)
	}
	return refused
}

func TestProblems(t *testing.T) {
	_, path := scratch(t)
	for _, tt := range []struct{ src, want string }{
		{`execution { timeout_second = 3 }`, `Did you mean "timeout_seconds"?`},
		{`execution { timeout = 3 }`, `Did you mean "timeout_seconds"?`},
		{`execution { zebra = 3 }`, "you can write: enabled, timeout_seconds"},
		{`Execution {}`, `Did you mean "execution"?`},
		{`execution = { enabled = true }`, "no equals sign"},
		{"environment {\nset {\n}\n}", "with an equals sign"},
		{`execution "x" {}`, "takes no name"},
		{`agent {}`, "has one name"},
		{"execution {}\nexecution {}", "already one execution block, on line 1"},
		{"policy {}\npolicy {}", "already one policy block"},
		{"agent \"a\" {}\nagent \"a\" {}", "already defined on line 1"},
		{"plugin \"shell\" {}\nplugin \"shell\" {}", "already defined on line 1"},
		{"execution {\nenabled = true\nenabled = false\n}", "already set"},
		{`environment { set = { A = "1", "A" = "2" } }`, "Duplicate key"},
		{`plugin "shell" { settings = { a = { b = 1, b = 2 } } }`, "Duplicate key"},
		{`agent "a" { capabilities = ["search", "search"] }`, "Duplicate capability"},

		{`execution { enabled = "yes" }`, "true or false"},
		{`execution { enabled = yes }`, "true or false"},
		{`execution { enabled = null }`, "true or false"},
		{`execution { timeout_seconds = 0 }`, "or null for no limit"},
		{`execution { timeout_seconds = -1 }`, "whole number"},
		{`execution { timeout_seconds = 1.5 }`, "whole number"},
		{`execution { timeout_seconds = "5m" }`, "whole number"},
		{`execution { timeout_seconds = 1e18 }`, "whole number"},
		{`execution { timeout_seconds = 1/0 }`, "whole number"},
		{`execution { output_bytes = null }`, "whole number"},
		{`execution { max_concurrent_calls = 0 }`, "whole number"},
		{`record { max_bytes = 1e30 }`, "whole number"},
		{`environment { set = ["A=1"] }`, "must be an object"},
		{`environment { set = { "A=B" = "1" } }`, "Invalid variable name"},
		{`environment { set = { A = null } }`, "The value of A"},
		{`environment { set = { A = "\u0000" } }`, "NUL"},
		{`environment { unset = "AWS_*" }`, "must be a list"},
		{`environment { unset = ["["] }`, "Invalid pattern"},
		{`sandbox { hidden = ["$HOME/.ssh"] }`, "not expanded"},
		{`sandbox { hidden = ["~root/.ssh"] }`, "not expanded"},
		{`sandbox { writable = [""] }`, "Empty path"},

		{`agent "" {}`, "Invalid agent name"},
		{`agent "a" { capabilities = ["local_exec"] }`, `Did you mean "local_execution"?`},
		{`agent "a" { runtime = "extern" }`, `Did you mean "external"?`},
		{"agent \"a\" {\nruntime = \"external\"\ncapabilities = [\"local_execution\"]\n}", "its own shell and sandbox"},
		{"agent \"a\" {\nruntime = \"external\"\ncapabilities = [\"terminal\"]\n}", "cannot be granted terminal"},
		{`plugin "shel" {}`, `Did you mean "shell"?`},
		{`plugin "../x" { directory = "x" }`, "Invalid plugin name"},
		{`plugin "shell" { sha256 = "abc" }`, "64 hexadecimal digits"},
		{`plugin "shell" { sha256 = "` + strings.Repeat("0", 64) + `" }`, "Nothing to pin"},
		{`approvals { plugin = "aprovals" }`, `Did you mean "approvals"?`},

		{`agent "a" { working_directory = "${HOME}/src" }`, "write $${"},
		{`environment { set = { A = "${B:-c}" } }`, "write $${"},
		{`environment { set = { A = "%{http_code}" } }`, "write %%{"},
		{`agent "a" { working_directory = "C:\dev" }`, "backslash twice"},
		{`agent "a" { runtime = native }`, `as in "native"`},
		{`agent "a" { working_directory = pathexpand("~") }`, "no functions"},
		{"agent \"caf\xe9\" {}", "Save the file as UTF-8"},
		{"execution\u00a0{}", "U+00A0"},
		{"environment {\nset = { A = <<E \nx\nE\n}\n}", "not even a space"},
		{"execution {}\x00", "NUL bytes"},
		{"\xff\xfe#\x00a", "incomplete UTF-16"},
		{"execution {", "Unclosed configuration block"},
	} {
		if got := refusal(t, path, tt.src).Error(); !strings.Contains(got, tt.want) {
			t.Errorf("%s\nlacks %q in:\n%s", tt.src, tt.want, got)
		}
	}
}

func TestSandboxThatNobodyEnabledDrawsAWarning(t *testing.T) {
	_, path := scratch(t)
	for src, warnings := range map[string]int{
		`sandbox { hidden = ["x"] }`:                                               1,
		"agent \"a\" {\nsandbox { network = true }\n}":                             1,
		"sandbox {\nenabled = false\nhidden = [\"x\"]\n}":                          0,
		"sandbox { network = true }\nagent \"a\" {\nsandbox { enabled = true }\n}": 0,
	} {
		equal(t, "warnings of "+src, len(mustParse(t, path, src).Warnings), warnings)
	}
}

func TestEveryProblemIsShownInPlace(t *testing.T) {
	_, path := scratch(t)
	refused := refusal(t, path, "agent \"a\" {\n\truntime = native # \x1b[2J\n}\nexecution {\n  enable = true\n}\n")
	got := strings.ReplaceAll(refused.Error(), path, "config.hcl")
	for _, want := range []string{
		"config.hcl:2:12: error: Text without quotes\n     2 |   runtime = native # ",
		"config.hcl:5:3: error: Unknown setting\n     5 |   enable = true\n       |   ^^^^^^\n  There is no setting",
	} {
		if strings.Count(got, want) != 1 {
			t.Errorf("want one %q in:\n%s", want, got)
		}
	}
	if strings.Contains(got, "\x1b") {
		t.Errorf("an escape sequence gets through: %q", got)
	}
	equal(t, "for the log", refused.Brief(), "line 2: Text without quotes")
}

func TestLimits(t *testing.T) {
	_, path := scratch(t)
	const n = 5000
	repeat := strings.Repeat
	loop := "1"
	for range 30 {
		loop = "[for x in [1, 2, 3, 4, 5, 6, 7, 8, 9] : " + loop + "]"
	}
	for name, tt := range map[string]struct{ value, want string }{
		"size":         {"1 #" + repeat("x", 1<<20), "File too large"},
		"lists":        {repeat("[", 100) + repeat("]", 100), "Nested too deeply"},
		"open lists":   {repeat("[", n), "Nested too deeply"},
		"objects":      {repeat("{a=", n), "Nested too deeply"},
		"parentheses":  {repeat("(", n), "Nested too deeply"},
		"mismatches":   {repeat("[)", n), "Nested too deeply"},
		"quoted ends":  {repeat(`["]",`, n), "Nested too deeply"},
		"commented":    {repeat("[#]\n", n), "Nested too deeply"},
		"templates":    {repeat(`"${`, n), "Nested too deeply"},
		"directives":   {`"` + repeat("%{if true}", n) + `"`, "Nested too deeply"},
		"negations":    {repeat("!", n) + "true", "Nested too deeply"},
		"minus signs":  {"(" + repeat("-\n", n) + "1)", "Nested too deeply"},
		"sums":         {repeat("1+", n) + "1", "Nested too deeply"},
		"conditions":   {repeat("true?1:", n) + "1", "Nested too deeply"},
		"indexes":      {"[]" + repeat("[x]", n), "Nested too deeply"},
		"splats":       {"x" + repeat("[*].y", n), "Nested too deeply"},
		"blocks":       {"1\n" + repeat("a {\n", n), "Nested too deeply"},
		"lost braces":  {"1\n" + repeat("a {\nb }\n", n), "Nested too deeply"},
		"lost lines":   {"1\n" + repeat("a {\nb =\n}\n", n), "Nested too deeply"},
		"long text":    {"<<E\n" + repeat("x\n", n) + "E", "Text too long"},
		"dollar signs": {`"` + repeat("$ ", n) + `"`, "Text too long"},
		"loops":        {loop, "no functions, loops"},
		"text loops":   {`"` + repeat("%{for x in [1,2,3,4,5,6,7,8,9]}", 30) + "x" + repeat("%{endfor}", 30) + `"`, "Template in a string"},
		"exponent":     {"1e600000000 + 1", "Number out of range"},
		"quoted power": {`"1e600000000" + 1`, "Arithmetic on text"},
		"digits":       {repeat("9", n), "Number too long"},
	} {
		for _, block := range []string{"plugin \"shell\" {\nsettings", "policy {\ndefault"} {
			got := refusal(t, path, block+" = "+tt.value+"\n}\n").Error()
			if !strings.Contains(got, tt.want) || len(got) > 2000 {
				t.Errorf("%s: want a short message with %q, got %.2000s", name, tt.want, got)
			}
		}
	}
}

func TestLargeButShallowFilesLoad(t *testing.T) {
	_, path := scratch(t)
	var src strings.Builder
	src.WriteString("/* [[[ */\nplugin \"shell\" {\nsettings = {\n")
	for i := range 500 {
		fmt.Fprintf(&src, "a%d = [-1, -2, \"[[[{{{\"] # (((\n", i)
	}
	for i := range 500 {
		fmt.Fprintf(&src, "\"b%d\": -1\n", i)
	}
	src.WriteString("deep = " + strings.Repeat("[", 98) + strings.Repeat("]", 98) + "\n}\n}\n")
	equal(t, "settings", len(mustParse(t, path, src.String()).Plugins[0].SettingRanges), 1001)
}

func TestJunkGivesABoundedMessage(t *testing.T) {
	_, path := scratch(t)
	var src strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&src, "junk%d = 1\n", i)
	}
	if got := refusal(t, path, src.String()).Error(); !strings.HasSuffix(got, "and 900 more problems") {
		t.Errorf("the message ends in %q", got[len(got)-100:])
	}
}

func FuzzParse(f *testing.F) {
	_, path := scratch(f)
	f.Add([]byte(everything))
	f.Add(Starter(true))
	f.Fuzz(func(t *testing.T, src []byte) {
		c, err := Parse(path, src)
		if err != nil && err.Error() == "" || err == nil && (len(c.Agents) == 0 || c.Policy == nil) {
			t.Errorf("Parse = %+v, %v", c, err)
		}
	})
}

func BenchmarkParseFiftyRules(b *testing.B) {
	_, path := scratch(b)
	src := "execution {\n  enabled = true\n}\npolicy {\n"
	for i := range 50 {
		src += fmt.Sprintf("  allow \"rule%d\" {\n    run = [\"tool%[1]d build *\"]\n  }\n", i)
	}
	src += "}\n"
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(path, []byte(src)); err != nil {
			b.Fatal(err)
		}
	}
}

func TestABareWordInThePolicyIsOneProblem(t *testing.T) {
	for _, body := range []string{`default = allow`, `allow "a" { run = [make] }`, "test \"t\" {\ncommand = ls\nexpect = \"ask\"\n}"} {
		_, err := Parse("config.hcl", []byte("policy {\n"+body+"\n}"))
		if err == nil || strings.Count(err.Error(), "error:") != 1 || !strings.Contains(err.Error(), "Text without quotes") {
			t.Errorf("%s gives %v", body, err)
		}
	}
}
