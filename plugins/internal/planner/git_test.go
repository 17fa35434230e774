//go:build unix

package planner

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/sdk"
)

func TestPlansThatAskGitForItsFiles(t *testing.T) {
	opts := workspace(t)
	opts.Env = []string{"HOME=" + opts.Home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	setup := exec.CommandContext(t.Context(), "sh", "-ec", `rm -r .git door node_modules web; git init -q; echo .env >.gitignore
		touch ./--pre=x.c é.h; git add .gitignore '*.go' '*.c' '*.h'`)
	setup.Dir, setup.Env = opts.Dir, opts.Env
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("making a repository: %v\n%s", err, out)
	}
	for _, test := range []struct{ command, want string }{
		{"wc -l $(git ls-files sub)", "git ls-files sub · wc -l · wc -l sub/deep/y.go sub/x.go · Rl:sub/deep/y.go,sub/x.go"},
		{"git ls-files -z '*.h' | xargs -r0 cat", "git ls-files -z *.h · xargs -r0 cat · cat é.h · Rl:é.h"},
		{"git ls-files -o sub | xargs -r cat", "git ls-files -o sub · xargs -r cat · cat sub/.env · Rl:sub/.env"},
		{"cat $(git ls-files '*.h')", "git ls-files *.h · cat ‹*› · UNANALYZED"},
		{"cat $(git ls-files '*.c')", "git ls-files *.c · cat ‹*› · UNANALYZED"},
		{"cat $(git ls-files -s sub)", "git ls-files -s sub · cat ‹*› · UNANALYZED"},
		{"git add -f sub; cat $(git ls-files sub)", "git add -f sub · Rt:sub · git ls-files sub · cat ‹*› · UNANALYZED"},
		{"git add -A", "git add -A · Rl:a b.txt,out/old.txt"},
		{"git add -u", "git add -u"},
		{"git add -u --no-update out", "git add -u --no-update out · R:out · UNANALYZED"},
		{"git --icase-pathspecs add sub", "git add sub as git --icase-pathspecs add sub · Rt:sub · R:sub"},
		{"git stash -um x", "git stash -um x · Rl:a b.txt,out/old.txt"},
		{"git clean -fd", "git clean -fd · W:. · Wn:a b.txt · Wtn:out"},
		{"git clean -fx sub", "git clean -fx sub · W:. · Wn:sub/.env"},
	} {
		opts.Lister = listing.New(t.Context(), opts.Env, opts.Dir, nil)
		if got := render(Plan(t.Context(), test.command, opts), opts); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.command, got, test.want)
		}
	}
}

// Git is the oracle: the plan reads a .env exactly if the command leaves one in the index.
func TestAddingPlansTheFilesThatGitTakesIn(t *testing.T) {
	const (
		ignored   = "echo .env >.gitignore"
		committed = ignored + "; git init -q; git add ."
	)
	for _, test := range []struct{ setup, command string }{
		{"", "git init && git add ."},
		{"", "git init && git add -A"},
		{"", "git init && git add app"},
		{"", "git init && git add '*'"},
		{"", "git init && git add src app/main.go"},
		{"echo .env >.ignore", "git init && git add ."},
		{ignored, "git init && git add -A"},
		{ignored, "git init && git add app"},
		{ignored, "cd app && git init && git add ."},
		{committed, "git init app && cd app && git add -A"},
		{committed, "git add -A"},
		{committed, "echo dist >.gitignore && git add -A"},
		{committed, "echo dist >.gitignore && git add .gitignore src"},
		{committed, "rm .gitignore && git add app"},
		{committed, "echo dist >>.gitignore && git add -A"},
		{committed, `printf '\n*.log\n' >>.gitignore && git add -A`},
		{committed, "echo dist >>app/.gitignore && git add -A"},
		{committed, "echo '!.env' >>.gitignore && git add -A"},
		{committed, `printf '\41.env' >>.gitignore && git add -A`},
		{committed, "echo dist >>.gitignore && echo a >.gitignore && git add -A"},
		{committed + "; printf .env >.gitignore", "echo dist >>.gitignore && git add -A"},
		{committed, "git clone -q . copy; cd copy && git add -A"},
	} {
		root, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		env := []string{"HOME=" + root, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
		run := func(script string) string {
			cmd := exec.CommandContext(t.Context(), "bash", "-ec", script)
			cmd.Dir, cmd.Env = root, env
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", script, err, out)
			}
			return string(out)
		}
		run("mkdir app src; touch app/.env app/main.go src/a.go; " + test.setup)
		opts := Options{Dir: root, Home: root, Shell: "bash", Env: env, Lister: listing.New(t.Context(), env, root, nil)}
		effects := Plan(t.Context(), test.command, opts)
		planned := slices.ContainsFunc(effects, func(e sdk.Effect) bool { return readsInTree(e, root+"/app/.env") })
		added := strings.Contains(run(test.command+"; git ls-files"), ".env\n")
		if planned != added {
			t.Errorf("after %q, %q adds .env: %t, but its plan is %s", test.setup, test.command, added, render(effects, opts))
		}
	}
}

func readsInTree(e sdk.Effect, path string) bool {
	rel, below := strings.CutPrefix(path, e.Path+"/")
	return e.Kind == sdk.KindRead && e.Tree && below && (!e.Listed || slices.Contains(e.Files, rel))
}
