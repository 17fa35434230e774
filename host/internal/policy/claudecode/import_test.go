package claudecode

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config"
)

func TestTranslate(t *testing.T) {
	for rule, want := range map[string]string{ // a # stands for a comment
		"Bash":                      "tool local_exec|terminal_*",
		"Bash(npm run test:*)":      "run npm run test *",
		"Bash(git * main)":          "run git * main",
		"Bash(npm run build)":       "run npm run build",
		"Bash(ls*)":                 "run ls* * #",
		`Bash(git commit -m "a b")`: "run git commit -m 'a b'",
		"Bash(curl a?b={c})":        "run curl 'a?b={c}'",
		"Bash(CI=1 make:*)":         "run make * #",
		"Bash(CI=1:*)":              "#",
		"Bash(make && make test)":   "#",
		"Bash(echo $HOME)":          "#",
		"Bash(echo 'a)":             "#",
		"Bash(ls":                   "#",
		"Read":                      "tool read_file #",
		"Read(./.env)":              "read .env",
		"Read(.env.*)":              "read **/.env.*",
		"Read(~/.ssh)":              "read ~/.ssh|~/.ssh/**",
		"Read(secrets/)":            "read **/secrets/**",
		"Read(//etc/**)":            "read /etc/**",
		"Edit(/docs/**)":            "write docs/** #",
		"Write(src/**/*.ts)":        "write src/**/*.ts",
		"WebFetch(domain:a.test)":   "#",
		"mcp__github__create_issue": "#",
	} {
		result := translate(rule, true)
		got := result.kind + " " + strings.Join(result.patterns, "|")
		if result.note != "" {
			got += " #"
		}
		if got = strings.TrimSpace(got); got != want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for settings, want := range map[string]string{`{`: "not valid JSON", `{}`: `no "permissions"`, `{"permissions": {"allow": "Bash"}}`: "lists of strings"} {
		if _, err := Import([]byte(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

// Whatever a rule holds, the result loads, and is at most the one rule asked for.
func FuzzImport(f *testing.F) {
	for _, rule := range []string{"Bash(ls:*)", "x\n}\ndefault = \"allow\"", "Bash(echo '${a}' '$${b}' %{c} \x1b)", "Read([)", "Edit(/)", `Read("\\)`, "Bash('')", "Read(./)"} {
		f.Add(rule)
	}
	f.Fuzz(func(t *testing.T, rule string) {
		settings, _ := json.Marshal(map[string]any{"permissions": map[string]any{"deny": []string{rule}}})
		text, err := Import(append([]byte("\ufeff"), settings...))
		if err != nil {
			t.Fatal(err)
		}
		file, diags := hclsyntax.ParseConfig([]byte(text), "draft.hcl", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%v in\n%s", diags, text)
		}
		block := file.Body.(*hclsyntax.Body).Blocks[0]
		_, err = config.Parse("draft.hcl", []byte(text))
		imported := len(block.Body.Blocks) == 1
		if err != nil || len(block.Body.Attributes) > 0 || strings.Contains(text, "\x1b") || !imported && !strings.Contains(text, "Not imported") {
			t.Fatalf("%v in\n%s", err, text)
		}
	})
}
