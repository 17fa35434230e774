package claudecode

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/decode"
	"github.com/errand/errand/sdk"
)

// load decodes the result of an import.
func load(t *testing.T, text, home string) *policy.Policy {
	t.Helper()
	file := hclblock.Parse("draft.hcl", []byte(text), home)
	p := decode.Policy(file.Single("policy"))
	if diags := file.Finish(); diags.HasErrors() {
		t.Fatalf("%v in\n%s", diags, text)
	}
	return p
}

func TestImportIsNeverLooser(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	workspace, home := root+"/secrets/work", root+"/home"
	effect := func(spec string) sdk.Effect {
		words := strings.Fields(spec)
		switch kind := sdk.Kind(words[0]); kind {
		case sdk.KindRead, sdk.KindWrite:
			return sdk.Effect{Kind: kind, Path: filepath.Join(workspace, strings.Replace(words[1], "~", "../../home", 1))}
		case sdk.KindConnect:
			return sdk.Connect(words[1])
		}
		return sdk.Run(words[0], words[1:]...)
	}
	// Each case is the permissions of the user's own settings, and effects with commas between them.
	for _, c := range []struct{ permissions, allow, ask, deny string }{
		{`"deny": ["Read(secrets/**)"]`, "read main.go", "", "read secrets/k, read pkg/secrets/k, write pkg/secrets/k"},
		{`"deny": ["Read(./.env)", "Read(*.d)"]`, "read .env.example", "", "read .env, read a/.env, write .env, read .env/x, read conf.d/x, read ~/.env"},
		{`"deny": ["Read(~/.config/a.b)", "Edit(build/)"]`, "read build/x", "", "read ~/.config/a.b/k, write a/build/x"},
		{`"deny": ["Read(/keys/*)"]`, "", "", "read keys/a/b, read ~/.claude/keys/a"},
		{`"ask": ["Read(notes)"]`, "", "read a/notes/x", ""},
		{`"allow": ["Bash(git:*)"], "deny": ["Bash(git push *--force*)"]`, "git, git push", "", "git push --force, git push origin main --force-with-lease x"},
		{`"allow": ["Bash"], "deny": ["Bash(kubectl*delete*prod)"]`, "kubectl delete dev", "", "kubectl -n a delete pod prod, kubectl delete-prod"},
		{`"allow": ["Bash"], "deny": ["Bash(a*b*c*d*e*f*g)", "Bash(*secret*)"]`, "", "", "a b c d e f x g, cat x my-secret y"},
		{`"allow": ["Bash"], "deny": ["Bash(curl * | sh)", "Bash(A=1 make x)", "Bash(rm -r $HOME)"]`, "curl x", "", "sh, make x, rm -r /home/me"},
		{`"allow": ["Bash"], "deny": ["Bash(* > ~/.ssh/*)", "Bash(make 2>&1)"]`, "ls", "", "write ~/.ssh/a/b, make"},
		{`"allow": ["Bash"], "deny": ["Bash(CI=1 *)"]`, "", "", "ls"},
		{`"allow": ["Bash(DRY_RUN=1 ./deploy.sh)", "Bash(a && b)", "Bash(c $D)"]`, "", "./deploy.sh, a, b, c $D", ""},
		{`"allow": ["Bash(git * main)", "Bash(ls*)", "Bash(echo \\*)"]`, "git push origin main, lsof -i, echo *", "git main, echo x", ""},
		{`"allow": ["Write(**)", "Write", "Glob(~/**)"]`, "", "write a, read ~/a", ""},
		{`"allow": ["Edit(src)", "Edit(*.{ts,js})", "Edit(/docs/**)"]`, "write src/a", "write a.ts, write docs/a, write src/.git/config", ""},
		{`"allow": ["Edit(**)", "Edit(!vendor/**)"]`, "", "write vendor/a", ""},
		{`"defaultMode": "acceptEdits"`, "write a/b", "write .git/hooks/x, write .mcp.json, write .claude/settings.json, write ~/a", ""},
		{`"defaultMode": "dontAsk", "allow": ["Bash", "Edit"], "ask": ["Bash(git push:*)"]`, "ls, write a", "", "git push, write .mcp.json, read ~/a"},
		{`"defaultMode": "plan", "allow": ["Edit"]`, "", "write a", ""},
		{`"Allow": ["Bash"], "additionalDirectories": ["~/docs"]`, "read ~/docs/a", "ls, write ~/docs/a", ""},
		{`"allow": ["WebFetch", "WebFetch(domain:a.test)"], "deny": ["WebFetch(domain:*.b.test)"]`, "connect a.test", "connect c.test", "connect x.b.test:8080"},
		{`"deny": ["WebFetch(domain:b.*)"]`, "", "", "connect b.test"},
		{`"allow": ["Bash"], "deny": ["mcp__errand__local_exec"]`, "", "", "ls"},
	} {
		text, err := Import([]byte(`{"permissions": {`+c.permissions+`}}`), home+"/.claude/settings.json", home)
		if err != nil {
			t.Fatal(err)
		}
		judge := load(t, text, home).For(policy.Caller{Workspace: workspace, Home: home})
		for want, specs := range map[policy.Decision]string{policy.Allow: c.allow, policy.Ask: c.ask, policy.Deny: c.deny} {
			for spec := range strings.FieldsFuncSeq(specs, func(r rune) bool { return r == ',' }) {
				if got := judge.Judge(t.Context(), policy.CommandTool, sdk.Effects(effect(spec))).Decision; got != want {
					t.Errorf("%s: got %s for %s, want %s, from\n%s", c.permissions, got, spec, want, text)
				}
			}
		}
	}
}

func TestWhatIsDroppedIsNamed(t *testing.T) {
	const settings = `{"hooks": {}, "sandbox": {}, "permissions": {"disableAutoMode": "disable", "defaultMode": "auto",
		"allow": ["Write(a)", "mcp__x", "Edit(/docs/**)"], "deny": ["mcp__github", "Bash(ls"]}}`
	text, err := Import([]byte(settings), "/src/app/.claude/settings.json", "/home/me")
	for _, want := range []string{
		"the key hooks", "the key sandbox", "the key permissions.disableAutoMode", "Not imported: defaultMode auto",
		"Not imported: allow Write(a)", "Not imported: allow mcp__x", "Not imported: deny Bash(ls", `"mcp__github__*"`, `"docs/**"`,
	} {
		if err != nil || !strings.Contains(text, want) {
			t.Errorf("%q is missing: %v\n%s", want, err, text)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for settings, want := range map[string]string{
		`{`: "not valid JSON", `{}`: `no "permissions"`, `[]`: `no "permissions"`, `{"permissions": {"allow": "Bash"}}`: "lists of strings",
	} {
		if _, err := Import([]byte(settings), "", ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", settings, err, want)
		}
	}
}

// Whatever a rule holds, the result loads, changes no setting, and has the rule or says that it does not.
func FuzzImport(f *testing.F) {
	for _, rule := range []string{"Bash(ls:*)", "x\n}\ndefault = \"allow\"", "Bash(echo '${a}' '$${b}' %{c} \x1b)", "Read([)", "Edit(/)", `Read("\\)`, "Bash('')", "Bash(')", "Bash(>&)", "Read(./)"} {
		f.Add(rule, "deny")
		f.Add(rule, "allow")
	}
	f.Fuzz(func(t *testing.T, rule, list string) {
		settings, _ := json.Marshal(map[string]any{"permissions": map[string]any{list: []string{rule}}})
		text, err := Import(append([]byte("\ufeff"), settings...), "", "")
		if err != nil && list == "defaultMode" {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		p := load(t, text, "")
		if p.Default != policy.Ask || strings.Contains(text, "\x1b") || len(p.Rules) == 0 && !strings.Contains(text, "Not imported") {
			t.Fatal(text)
		}
	})
}
