// Package listing asks git and rg which files they would read, so that the
// planner needs no copy of their rules for ignoring files.
package listing

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// The limits of one plan. They count work and not time, so that a busy machine
// plans as an idle one does.
const (
	// MaxFiles and maxBytes bound one listing.
	MaxFiles = 500_000
	maxBytes = 64 << 20
	// budget bounds all listings together. Each costs its files, and listingCost.
	budget      = 2 * MaxFiles
	listingCost = 5_000
)

// Lister makes the listings of one plan. Its methods report false where they
// cannot tell, and a nil Lister never can. The slices that they return are shared.
type Lister struct {
	ctx       context.Context
	env       []string
	workspace string
	cache     *Cache

	spent int
	// done holds the listings so far, since a loop's body is planned many times.
	done map[string]result
}

type result struct {
	files []string
	ok    bool
}

// New returns a Lister that runs programs with a command's environment until ctx ends.
func New(ctx context.Context, env []string, workspace string, cache *Cache) *Lister {
	return &Lister{ctx: ctx, env: env, workspace: workspace, cache: cache}
}

// Git returns what `git ls-files ARGS` names in dir.
func (l *Lister) Git(dir string, args ...string) ([]string, bool) {
	return l.once(slices.Concat([]string{"git", dir}, args), func() ([]string, bool) {
		out, err := l.git(l.ctx, dir, append([]string{"ls-files", "-z"}, args...)...)
		if err != nil {
			return nil, false
		}
		return splitNames(out), true
	})
}

// git runs git before the call has been judged, so it switches off the two ways
// in which a repository's settings could start a program: the file system
// monitor, and the fetch of missing objects.
func (l *Lister) git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, l.lookPath("git"), append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = dir
	cmd.Env = append(slices.Clip(l.env), "GIT_ALLOW_PROTOCOL=none", "GIT_OPTIONAL_LOCKS=0")
	return output(cmd)
}

// once returns what list does, within the budget and once for each key.
func (l *Lister) once(keyParts []string, list func() ([]string, bool)) ([]string, bool) {
	if l == nil || l.spent > budget {
		return nil, false
	}
	key := strings.Join(keyParts, "\x00")
	r, known := l.done[key]
	if !known {
		r.files, r.ok = list()
		if len(r.files) > MaxFiles {
			r = result{}
		}
		if l.done == nil {
			l.done = map[string]result{}
		}
		l.done[key] = r
		l.spent += listingCost
	}
	l.spent += len(r.files)
	return r.files, r.ok
}

func (l *Lister) getenv(name string) string {
	for _, entry := range slices.Backward(l.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// lookPath finds a program on the command's PATH, or returns "". It passes over
// one in the workspace, which the agent may have written.
func (l *Lister) lookPath(name string) string {
	workspace, err := fspath.Resolve(l.workspace, false)
	if err != nil {
		return ""
	}
	for _, dir := range filepath.SplitList(l.getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		program, err := fspath.Resolve(path, false)
		if err != nil || fspath.Within(program.Target, workspace.Target) {
			continue
		}
		if !slices.ContainsFunc(program.Hops, func(hop fspath.Hop) bool { return fspath.Within(hop.Link, workspace.Target) }) {
			return path
		}
	}
	return ""
}

var errTooLong = errors.New("the listing is too long")

// output runs cmd and returns what it printed, also if it failed.
func output(cmd *exec.Cmd) (string, error) {
	stdout := cappedBuffer{}
	cmd.Stdout = &stdout
	err := cmd.Run()
	if stdout.overflowed {
		return "", errTooLong
	}
	return stdout.data.String(), err
}

// cappedBuffer refuses to grow past maxBytes, which closes the pipe and so ends the program.
type cappedBuffer struct {
	data       bytes.Buffer
	overflowed bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxBytes {
		b.overflowed = true
		return 0, errTooLong
	}
	return b.data.Write(p)
}

// splitNames splits names that each end in a NUL.
func splitNames(out string) []string {
	names := strings.Split(out, "\x00")
	return names[:len(names)-1]
}
