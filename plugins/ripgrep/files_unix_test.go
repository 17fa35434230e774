//go:build unix

package ripgrep

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/sdk"
)

func (s scene) link(name, target string) {
	s.t.Helper()
	s.must(os.Symlink(target, filepath.Join(s.Workspace, name)))
}

func TestLinks(t *testing.T) {
	s := newScene(t, needles("real/deep/a", "real/b"))
	s.link("alias", "real/deep")
	s.link("file", "real/b")
	s.wantFiles("*", nil, "real/b", "real/deep/a")
	s.wantFiles("*", input{"path": "alias"}, "alias/a")
	s.wantFiles("*", input{"path": "file"}, "file")
	s.wantFiles("*", input{"path": "alias/.."}, "real/b", "real/deep/a")

	for _, denied := range []string{"/alias/a", "/real/deep/a"} {
		s.Readable = func(path string) bool { return !strings.HasSuffix(path, denied) }
		s.wantFiles("*", input{"path": "alias"})
	}
}

func TestWorkspaceReachedThroughALink(t *testing.T) {
	s := newScene(t, needles("real/src/a"))
	s.link("alias", "real")
	s.Session.Workspace = filepath.Join(s.Workspace, "alias")
	for _, path := range []string{"", "src", s.Workspace, s.Workspace + "/real/src", s.Workspace + "/alias/src/a"} {
		s.wantFiles("*", input{"path": path}, "src/a")
	}
}

func TestLinkSwappedAfterTheJudgment(t *testing.T) {
	s := newScene(t, map[string]string{"good/a": "needle good", "bad/a": "needle bad"})
	s.link("alias", "good")
	run := s.Prepare("search", input{"pattern": "needle", "path": "alias"})
	s.must(os.Remove(s.Workspace + "/alias"))
	s.link("alias", "bad")
	if result := run(t.Context()); !strings.Contains(result.Text, "needle good") {
		t.Errorf("got %q, %v", result.Text, result.Err)
	}

	run = s.Prepare("search", input{"pattern": "needle", "path": "good/a"})
	s.must(os.RemoveAll(s.Workspace + "/good"))
	s.link("good", "bad")
	if result := run(t.Context()); result.Code() != sdk.CodeConflict {
		t.Errorf("got %q, %v", result.Text, result.Err)
	}
}

func TestPipesAndDevices(t *testing.T) {
	s := newScene(t, needles("a"))
	s.must(syscall.Mkfifo(s.Workspace+"/pipe", 0o600))
	s.wantFiles("*", nil, "a")
	for _, path := range []string{"pipe", "/dev/zero"} {
		s.wantError("search", input{"pattern": "a", "path": path}, sdk.CodeInvalidArgument, "a pipe, a socket or a device")
	}
}

func TestOddNames(t *testing.T) {
	names := []string{"1:2:x", "a\n./b: binary file matches (", "c\r", "d\n\n3:1:forged"}
	s := newScene(t, needles(names...))
	s.wantFiles("*", nil, names...)
	if got := s.Call("find_files", input{"pattern": "d*"}).Text; got != `"d\n\n3:1:forged"` {
		t.Errorf("the text is %q", got)
	}

	if runtime.GOOS == "linux" { // other systems refuse the name
		s.put("caf\xe9.txt", "needle")
		out := s.wantLines(input{"pattern": "needle", "glob": "*.txt"}, "caf\ufffd.txt:1:needle")
		if len(out.Warnings) != 1 || !strings.HasPrefix(out.Warnings[0], `"caf\xe9.txt": the name is not UTF-8`) {
			t.Errorf("warnings: %q", out.Warnings)
		}
	}
}

func TestUnreadableFileIsAWarning(t *testing.T) {
	s := newScene(t, needles("a"))
	// A path that is too long stops root too.
	root, err := os.OpenRoot(s.Workspace)
	s.must(err)
	defer root.Close()
	s.must(root.MkdirAll("locked/"+strings.Repeat(strings.Repeat("d", 250)+"/", 20), 0o755))

	out := s.wantLines(input{"pattern": "needle"}, "a:1:needle")
	if len(out.Warnings) != 1 || !strings.HasPrefix(out.Warnings[0], "locked/d") || !strings.HasSuffix(out.Warnings[0], ": File name too long") {
		t.Errorf("warnings: %.100q", out.Warnings)
	}
	for tool, pattern := range map[string]string{"search": "absent", "find_files": "*.c"} {
		if result := s.Call(tool, input{"pattern": pattern}); !strings.Contains(result.Text, "[Warning: locked/d") {
			t.Errorf("%s gave %.100q, %v", tool, result.Text, result.Err)
		}
	}
	s.Readable = func(path string) bool { return !strings.Contains(path, "locked") }
	if out := s.search(input{"pattern": "needle"}); len(out.Warnings) != 0 {
		t.Errorf("warnings about what is denied: %.100q", out.Warnings)
	}

	if os.Getuid() != 0 {
		s.must(os.Chmod(s.put("b: c", "needle"), 0))
		s.must(os.Mkdir(s.Workspace+"/shut", 0))
		out := s.wantLines(input{"pattern": "needle"}, "a:1:needle")
		if want := []string{"b: c: Permission denied", "shut: Permission denied"}; !slices.Equal(out.Warnings, want) {
			t.Errorf("got %q, want %q", out.Warnings, want)
		}
		s.wantError("search", input{"pattern": "needle", "path": "shut"}, sdk.CodeDenied, "shut")
	}
}
