//go:build linux

package planner

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func makeVenv(t testing.TB, dir string) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), find(t, "python3"), "-m", "venv", "--without-pip", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("making an environment: %v\n%s", err, out)
	}
}

func TestActivatingAPythonEnvironment(t *testing.T) {
	opts := workspace(t)
	makeVenv(t, opts.Dir+"/.venv")
	plan := func(command string) string {
		// Which helper programs the script starts depends on Python's version.
		effects := slices.DeleteFunc(Plan(t.Context(), command, opts), func(e sdk.Effect) bool { return e.Harmless })
		return render(effects, opts)
	}
	for command, want := range map[string]string{
		"source .venv/bin/activate && pytest -q": "source .venv/bin/activate · R:.venv/bin/activate · pytest -q",
		". .venv/bin/activate; cat .env":         "source .venv/bin/activate as . .venv/bin/activate · R:.venv/bin/activate · cat .env · R:.env",
	} {
		if got := plan(command); got != want {
			t.Errorf("%s:\n got %s\nwant %s", command, got, want)
		}
	}
	for _, command := range []string{
		"echo ev >> .venv/bin/activate; source .venv/bin/activate",
		"source .venv/bin/activate; cp main.go .venv/bin/ls; ls",
		"_OLD_VIRTUAL_PATH=sub; source .venv/bin/activate; ls",
		"source .venv/bin/activate; VIRTUAL_ENV=sub; pytest",
		"source .venv/bin/activate; echo $((VIRTUAL_ENV_PROMPT))",
		"source .venv/bin/activate x",
	} {
		if got := plan(command); !strings.HasSuffix(got, "UNANALYZED") {
			t.Errorf("%s is analyzed: %s", command, got)
		}
	}

	file := opts.Dir + "/.venv/bin/activate"
	script, err := os.ReadFile(file)
	must(t, err)
	for addition, ordinary := range map[string]bool{
		`SCRIPT_PATH="${(%):-%x}"; SCRIPT_PATH="${.sh.file}"`:                                 true,
		`alias pydoc >/dev/null 2>&1 && unalias pydoc; pydoc() { python -m pydoc "$@"; }`:     true,
		`VIRTUAL_ENV="$(dirname -- "$(dirname -- "$(realpath -- "$SCRIPT_PATH")")")"`:         true,
		`case "$(uname)" in CYGWIN*) VIRTUAL_ENV=$(cygpath -u "$VIRTUAL_ENV");; esac`:         true,
		`$(command -v cygpath &> /dev/null) && psvar[9]="${PS1-}" || echo "\$ source $0" >&2`: true,
		"ev":                      false,
		"echo $(ev)":              false,
		"echo x > main.go":        false,
		"cd sub":                  false,
		"ls() { true; }":          false,
		"alias ls=ev":             false,
		"export LD_PRELOAD=x":     false,
		"PATH=sub:$PATH":          false,
		"unset PATH":              false,
		"VIRTUAL_ENV=/usr":        false,
		"echo ${PS1@P}":           false,
		"[ -v 'a[$(ev)]' ]":       false,
		`[ -v "a[\$(ev)]" ]`:      false,
		"echo $((CI))":            false,
		"hash -p sub/x ls":        false,
		"echo ${PATH:=sub}":       false,
		"deactivate() { ev; }":    false,
		"source sub/bin/activate": false,
	} {
		must(t, os.WriteFile(file, []byte(string(script)+addition+"\n"), 0o644))
		if got := analyzed(Plan(t.Context(), "source .venv/bin/activate", opts)); got != ordinary {
			t.Errorf("with %s in the script, analyzed is %v", addition, got)
		}
	}

	must(t, os.WriteFile(file, script, 0o644))
	must(t, os.WriteFile(opts.Dir+"/.venv/bin/git", nil, 0o755))
	if analyzed(Plan(t.Context(), "source .venv/bin/activate", opts)) {
		t.Error("an environment with a git of its own is analyzed")
	}
}
