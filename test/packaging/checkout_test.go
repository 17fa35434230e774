//go:build packaging && linux

package packaging

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// run runs a program in a folder, with further variables, and returns its stdout.
func run(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s%s", argv, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// isolation keeps the developer's git settings and make variables out of the test.
// With -trimpath, which a release has anyway, a package that was compiled in one
// checkout or module cache is not compiled again in the next.
var isolation = []string{
	"GIT_CONFIG_GLOBAL=/dev/null", "MAKEFLAGS=", "GOFLAGS=-trimpath",
	"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_AUTHOR_DATE=2026-01-02T03:04:05Z",
	"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com", "GIT_COMMITTER_DATE=2026-01-02T03:04:05Z",
}

// checkout is a repository of the test's own, with the working tree as its one commit.
type checkout struct {
	t *testing.T
	// version is the commit's while it has no tag.
	dir, commit, version string
}

func newCheckout(t *testing.T) checkout {
	c := checkout{t: t, dir: t.TempDir()}
	for name := range strings.SplitSeq(run(t, testkit.Root(), nil, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		from, to := filepath.Join(testkit.Root(), name), filepath.Join(c.dir, name)
		if info, err := os.Lstat(from); err == nil && info.Mode().IsRegular() {
			data, err := os.ReadFile(from)
			must(t, err, os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, data, info.Mode()))
		}
	}
	c.run("git", "init", "--quiet", "--initial-branch=main")
	c.run("git", "add", "--all")
	c.run("git", "commit", "--quiet", "--message=Everything")
	c.commit = c.run("git", "rev-parse", "--short=12", "HEAD")
	c.version = "v0.0.0-20260102030405-" + c.commit
	return c
}

func (c checkout) run(argv ...string) string {
	c.t.Helper()
	return run(c.t, c.dir, isolation, argv...)
}

// away moves the checkout out of reach, until the function it returns is called.
func (c checkout) away() (back func()) {
	elsewhere := filepath.Join(c.t.TempDir(), "elsewhere")
	must(c.t, os.Rename(c.dir, elsewhere))
	return func() { must(c.t, os.Rename(elsewhere, c.dir)) }
}

// files lists all below a folder that is no folder itself.
func files(t *testing.T, dir string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}
