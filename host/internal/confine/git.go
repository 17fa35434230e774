package confine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/ancestors"
)

const gitTimeout = 30 * time.Second

var errNoGit = errors.New("git is not installed")

// git asks git a question outside the sandbox, and splits its answer at NUL
// characters. The repository may be a command's work, so git is kept from running
// any program that it names, and git itself must not come from a writable folder.
func (b *Boundary) git(dir string, args ...string) ([]string, error) {
	writable := b.writableRoots()
	folders := filepath.SplitList(os.Getenv("PATH"))
	at := slices.IndexFunc(folders, func(folder string) bool {
		program := filepath.Join(folder, "git")
		return filepath.IsAbs(program) && exists(program) && !withinAny(resolve(folder), writable) && !withinAny(resolve(program), writable)
	})
	if at < 0 {
		return nil, errNoGit
	}
	ctx, cancel := context.WithTimeout(context.Background(), gitTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(folders[at], "git"), slices.Concat([]string{"-c", "core.fsmonitor=false"}, args)...)
	cmd.Dir = dir
	cmd.Env = []string{
		"HOME=" + b.caller.Home, "XDG_CONFIG_HOME=" + os.Getenv("XDG_CONFIG_HOME"),
		"GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1",
	}
	output, err := cmd.Output()
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == 0 }), err
}

// gitView is what git knows of some paths in one repository.
type gitView struct {
	// tracked has the tracked files among and below them, and holdsTracked the folders above those.
	tracked, holdsTracked map[string]bool
	// unignored says that `git add .` would take a file that is not tracked yet.
	unignored bool
}

// askGit takes the paths to be untracked if git fails, so that they are hidden.
func (b *Boundary) askGit(repo repository, paths []string) gitView {
	const pathsPerRun = 200
	view := gitView{tracked: map[string]bool{}, holdsTracked: map[string]bool{}}
	for some := range slices.Chunk(paths, pathsPerRun) {
		lines, _ := b.git(repo.top, slices.Concat([]string{"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--"}, some)...)
		for _, line := range lines {
			tag, name, _ := strings.Cut(line, " ")
			if tag == "?" {
				view.unignored = true
				continue
			}
			path := filepath.Join(repo.top, name)
			view.tracked[path] = true
			for _, dir := range ancestors.Of(path) {
				view.holdsTracked[dir] = true
			}
		}
	}
	return view
}
