package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
)

// newScratchWithBirthTimes skips the test where history cannot tell that a file was moved.
func newScratchWithBirthTimes(t *testing.T) *testkit.Scratch {
	s := testkit.New(t)
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, s.Work, 0, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		t.Skip("this file system does not tell when a file was made")
	}
	return s
}

// newNestedRepository returns a workspace whose folder proj is a repository.
func newNestedRepository(t *testing.T) *testkit.Scratch {
	s := newScratchWithBirthTimes(t)
	s.Put("proj/src/a", "alpha\n")
	cmd := exec.Command("sh", "-ec", "git init -q; git add .; git -c user.name=n -c user.email=e commit -qm first")
	cmd.Dir = s.Path("proj")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return s
}

func TestUndoMovesARepositoryBack(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][]string{
		"declared": {"mv proj proj2"},
		"unseen":   {"sh ../move.sh"},
		"twice":    {"mv proj proj2", "mv proj2 proj3"},
		"alone":    {"mv proj/.git .git"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newNestedRepository(t)
			s.Put("../move.sh", "mkdir -p a/b; mv proj a/b")
			before := testkit.ReadTree(t, s.Work)
			m := s.MCP()
			for _, command := range commands {
				m.Exec(command)
			}
			after := testkit.ReadTree(t, s.Work)

			var undo struct {
				CallID string `json:"call_id"`
			}
			s.JSON(&undo, "undo", "--session", "last")
			before.Expect(t, s.Work)
			s.OK("undo", undo.CallID)
			after.Expect(t, s.Work)
		})
	}
}

func TestAnAgentsUndoLeavesAMovedRepositoryWhole(t *testing.T) {
	t.Parallel()
	s := newNestedRepository(t)
	data := testkit.ReadTree(t, s.Path("proj/.git"))
	m := s.MCP()
	id := m.Exec("mv proj proj2").Str("call_id")
	if text := m.OK("undo_call", testkit.Input{"call_id": id}).Text(); !strings.Contains(text, "proj2/.git: ") {
		t.Errorf("the undo says %q", text)
	}
	data.Expect(t, s.Path("proj2/.git"))
	if s.Get("proj/src/a") != "alpha\n" {
		t.Error("the files did not come back")
	}
}

func TestUndoTakesNoNewRepositoryForAMovedOne(t *testing.T) {
	t.Parallel()
	s := newNestedRepository(t)
	runUnseen(s, s.MCP(), "rm -rf proj/.git; git init -q other")
	s.Run("undo", "last")
	if s.Get("proj/.git/HEAD") != "" || s.Get("other/.git/HEAD") == "" {
		t.Error("the new repository was moved")
	}
}

func TestUndoNamesAFileThatWasMovedOutOfAnIgnoredFolder(t *testing.T) {
	t.Parallel()
	s := newScratchWithBirthTimes(t)
	s.Put(".gitignore", "data/\n")
	s.Put("data/results", "the only copy\n")
	m := s.MCP()
	runUnseen(s, m, "echo 1 >first")
	runUnseen(s, m, "mv data/results .")
	text := s.OK("undo", "--session", "last")
	if s.Get("results") != "the only copy\n" || s.Get("first") != "" || !strings.Contains(text, "results: it was moved here") {
		t.Errorf("the undo says %q", text)
	}
}
