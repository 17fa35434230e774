//go:build unix

package ignore

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func tempDir(t *testing.T) string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// hidden reports whether a walk from root would not come to a file.
func hidden(r *Rules, root, file string) bool {
	for dir := filepath.Dir(file); dir != "."; dir = filepath.Dir(dir) {
		if r.Ignores(filepath.Join(root, dir), true) {
			return true
		}
	}
	return r.Ignores(filepath.Join(root, file), false)
}

func TestRulesAgreeWithGit(t *testing.T) {
	root := tempDir(t)
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir = root
		cmd.Env = []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	git("init", "-q")
	files := []string{"app/main.go", "app/log/a.txt", "log/a.txt", "log/keep", "log/old/a.go", "src/build", "src/gen/build/x", "{a}/x"}
	files = append(files, "src/lib/deep/a.go", "src/a/src/a/b/x", "storage/tmp/x", "storage/uploads/2026/x", "!x/y", "#x/y", "a,b/x")
	for _, file := range files {
		write(t, filepath.Join(root, file), "")
	}
	for _, rules := range []string{
		"log", "/log/", "build/", "\ufeff# app\r\nlog \r\n", "*.txt\n!/log/a.txt", "{a}", "build\n!src", "src/**/build", "**/log/*.txt",
		"log/**\n!log/keep", "log/** \n!log/keep", "log/**/", "/[!a]*/", "/*\n!/app", "*\n!*/\n!*.go", "log/**\n!log/**/\n!log/**/*.go",
		"/*\n!src/", "storage/*\n!uploads/", "/*/\n!src", "**/src/*\n!lib", "build\n!/src", "build\n!src/**/gen", "src/**/a/b", "**/a/b/",
		"src/l**", "/**", "**/", `\!x`, `\#x`, `\{a\}`, "{a,b}", "a,b", "[{]a}", "log/[", "/", "!", "log\\ ", "src//lib",
	} {
		write(t, filepath.Join(root, GitFile), rules)
		byGit := strings.Fields(git("ls-files", "--others", "--ignored", "--exclude-standard"))
		for _, file := range files {
			if got := hidden(Git(root), root, file); got != slices.Contains(byGit, file) {
				t.Errorf("under %q, whether %s is ignored is %v, unlike in git", rules, file, got)
			}
		}
	}
}

func TestRulesWithoutARepository(t *testing.T) {
	root := filepath.Join(tempDir(t), "work")
	write(t, filepath.Join(root, "..", GitFile), "above")
	write(t, filepath.Join(root, GitFile), "build")
	write(t, filepath.Join(root, ".ignore"), "vendor")
	for path, want := range map[string][2]bool{
		"above": {false, false}, "src/build": {true, true}, "build/inner": {false, false}, "vendor": {false, true},
	} {
		path = filepath.Join(root, path)
		if got := [2]bool{Git(root).Ignores(path, true), Ripgrep(root).Ignores(path, true)}; got != want {
			t.Errorf("git and ripgrep ignore %s: got %v, want %v", path, got, want)
		}
	}
}
