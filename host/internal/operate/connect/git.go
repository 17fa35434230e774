package connect

import (
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// askGit returns the lines of git's answer. It returns none if git fails, as outside a repository.
func askGit(ctx context.Context, dir string, args ...string) []string {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "--literal-pathspecs"}, args...)...)
	cmd.Dir = dir
	output, err := cmd.Output()
	if err != nil {
		return nil
	}
	return strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' })
}

// isSubfolderOrWorktree reports whether dir is a subfolder of a repository, or a linked worktree.
func isSubfolderOrWorktree(ctx context.Context, dir string) bool {
	answer := askGit(ctx, dir, "rev-parse", "--git-dir", "--git-common-dir", "--show-prefix")
	// The prefix is empty at the top.
	return len(answer) > 2 || len(answer) == 2 && answer[0] != answer[1]
}

// checkProject refuses a project where the client would not find the connection,
// or where others would get it too. For them, its hook would block every call.
func checkProject(ctx context.Context, c *client, s setup) error {
	if c.connectsRepository && isSubfolderOrWorktree(ctx, s.Project) {
		return fmt.Errorf("%s keeps its local settings at the top of a repository's main checkout; connect it there, or leave out --scope", c.title)
	}
	files := &fileSet{}
	c.edit(s, files)
	for _, f := range files.files {
		if fspath.Within(f.path, s.Project) && len(askGit(ctx, s.Project, "ls-files", "--", f.path)) > 0 {
			return fmt.Errorf("git tracks %s, and a connection would put this machine's paths into it; leave out --scope, or stop tracking the file", f.path)
		}
	}
	return nil
}
