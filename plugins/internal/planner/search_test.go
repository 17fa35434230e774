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

// Each file holds its own name, so the real program's output shows what it read.
func TestSearchesPlanTheFilesThatTheyRead(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	work := root + "/work"
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com"}
	run := func(dir, script string) string {
		cmd := exec.Command("bash", "-c", script)
		cmd.Dir, cmd.Env = dir, env
		out, _ := cmd.Output()
		return string(out)
	}
	run(root, `mkdir -p work/{sub,node_modules,shown}; cd work; git init -q
		printf '.env*\nnode_modules/\n' >.gitignore; echo '!.env' >shown/.ignore; echo --hidden >../rg.conf
		for f in main.go old.go new.go .tracked .env .env.json sub/{a.go,b.txt,.env} shown/.env node_modules/m.js; do echo "file=$f" >$f; done
		git add main.go old.go .tracked sub; git commit -qm one; git rm -q old.go`)

	// planned returns the marked files that the plan reads, or "all" for a whole tree.
	planned := func(command string, env []string) string {
		opts := Options{Dir: work, Home: root, Shell: "bash", Env: env, Lister: listing.New(t.Context(), env, work, nil)}
		var files []string
		for _, e := range Plan(t.Context(), command, opts) {
			info, err := os.Stat(e.Path)
			switch {
			case e.Kind == sdk.KindUnanalyzed:
				t.Errorf("%s: %s", command, e)
			case e.Kind != sdk.KindRead || err != nil:
			case !info.IsDir():
				files = append(files, e.Path)
			case e.Tree && !e.Listed:
				return "all"
			}
			for _, file := range e.Files {
				files = append(files, filepath.Join(e.Path, file))
			}
		}
		for i := range files {
			files[i] = strings.TrimPrefix(files[i], work+"/")
		}
		files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "ignore") || strings.HasPrefix(file, ".git/") })
		slices.Sort(files)
		return strings.Join(slices.Compact(files), " ")
	}

	for _, command := range []string{
		"rg file=", "rg file= .", "rg file= sub/ shown main.go", "cd sub && rg file= ..", "rg -t json file=", "rg -g '.env*' file=", "rg -g'!sub' --hidden file=",
		"rg -uu --glob-case-insensitive --no-glob-case-insensitive -g '!.ENV' file=",
		"rg -uu file=", "rg --no-ignore-vcs file=", "rg --max-depth 1 file=", "rg -t rust file=",
		"git grep file=", "git grep -e file= sub", "git grep file= -- '*.go' ':!main.go'", "git grep file= main.go", "git grep --untracked file=",
		"git grep file= HEAD", "git grep file= HEAD -- '*.go'", "git -C sub grep file=", "cd sub && git grep file= -- :/",
		"grep -r --exclude='.env*' file= .", "grep -r --include='*.go' --include=.env file= . sub", "grep -r --exclude-dir=sub --exclude-dir=.git file=",
		"grep -r --exclude='*.go' --include=main.go file= .",
	} {
		var read []string
		for line := range strings.Lines(run(work, command)) {
			if _, name, ok := strings.Cut(strings.TrimSpace(line), "file="); ok {
				read = append(read, name)
			}
		}
		slices.Sort(read)
		if got, want := planned(command, env), strings.Join(slices.Compact(read), " "); got != want {
			t.Errorf("%s:\nplanned %s\nread    %s", command, got, want)
		}
	}

	for _, command := range []string{
		`rg -g "x$X" file=`, "echo '!.env' >.ignore; rg file=", "rg file= & rm -r .git", "rg file= /", "git grep --no-index file=", "git grep file= HEAD:sub",
		"git --icase-pathspecs grep file= -- '.ENV*'", "grep -R --include='*.go' file= .", "git grep --untracked --no-exclude-standard file=",
		"git init sub && rg --hidden file=",
	} {
		if got := planned(command, env); got != "all" {
			t.Errorf("%s: planned only %s", command, got)
		}
	}
	if got := planned("rg file=", append(env, "RIPGREP_CONFIG_PATH="+root+"/rg.conf")); !strings.Contains(got, ".tracked") {
		t.Errorf("the user's settings for rg are not obeyed: %s", got)
	}
	if got := planned("git add . && git grep file=", env); !strings.Contains(got, "new.go") {
		t.Errorf("a file that the command adds is missed: %s", got)
	}
}
