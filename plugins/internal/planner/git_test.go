//go:build unix

package planner

import (
	"os"
	"os/exec"
	"testing"

	"github.com/errand/errand/plugins/internal/planner/listing"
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
