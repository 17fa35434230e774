//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func TestDiffsMaskSecretsUnlessDeniedFilesAreShown(t *testing.T) {
	t.Parallel()
	const value, marker = "q7Zr41madeUp9xKd02Lm", "[secret API_TOKEN]"
	r := newGRPCRuntime(t, testkit.Setup{Policy: testkit.AllowAll + "deny \"secrets\" {\nread = [\".env\"]\n}"})
	r.Put(".env", "API_TOKEN="+value+"\n")
	runUnseen(r.Scratch, r.MCP(), "cp .env copy; echo text >plain")

	for _, args := range [][]string{{"changes", "--diff"}, {"undo", "last", "--dry-run", "--diff"}} {
		text := r.OK(args...)
		if strings.Contains(text, value) || !strings.Contains(text, marker) || strings.Count(text, "secrets are masked") != 1 {
			t.Errorf("%q printed\n%s", args, text)
		}
		if text := r.OK(append(args, "--json")...); strings.Contains(text, value) || strings.Count(text, `"masked"`) != 1 {
			t.Errorf("%q printed\n%s", args, text)
		}
		if text := r.OK(append(args, "--show-denied")...); !strings.Contains(text, value) || strings.Contains(text, "masked") {
			t.Errorf("%q with --show-denied printed\n%s", args, text)
		}
	}

	last := &errandv1.ChangeSelection{Workspace: r.Work, CallId: sdk.Last}
	changes, err := r.client.Changes(r.ctx, &errandv1.ListChangesRequest{Selection: last, Diff: true})
	r.check(err)
	if !changes[0].GetMasked() || !strings.Contains(changes[0].GetDiff(), marker) {
		t.Errorf("the changes are %v", changes)
	}
	undo, err := r.client.Undo(r.ctx, &errandv1.UndoRequest{Selection: last, Diff: true})
	r.check(err)
	if file := undo.GetFiles()[0]; !file.GetMasked() || !strings.Contains(file.GetDiff(), marker) {
		t.Errorf("the undo gave %v", undo)
	}
}

func TestGitAppliesThePrintedDiff(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	names := []string{"latin1", "with space", "caf\xe9", "esc\x1b", "line\nbreak", `a"b\c`, "é\u202e"}
	for _, name := range names {
		s.Put(name, "caf\xe9\n\x1b[1m\f\n")
	}
	s.Put("binary", "\x00old")
	before := testkit.ReadTree(t, s.Work)
	runUnseen(s, s.MCP(), `for f in *; do printf 'na\357ve\n' >>"$f"; done; printf '\0' >new-binary; touch 'new "empty"'`)

	patch := s.OK("changes", "--diff")
	cmd := exec.Command("git", "apply", "-R")
	cmd.Dir = s.Work
	cmd.Stdin = strings.NewReader(patch)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%q", err, out, patch)
	}
	if left := strings.Join(before.Differences(testkit.ReadTree(t, s.Work)), " "); left != "binary new-binary" {
		t.Errorf("these were not put back: %q", left)
	}
	if !strings.Contains(patch, "# Binary files a/binary and b/binary differ\n") {
		t.Errorf("the patch is %q", patch)
	}
}

func TestAFileOutsideTheWorkspaceIsShownButNotApplied(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	outside := filepath.Join(s.Root, "notes")
	s.MCP().Exec("echo new >inside; echo noted >" + outside)

	patch := s.OK("changes", "--diff")
	cmd := exec.Command("git", "apply", "-R")
	cmd.Dir = s.Work
	cmd.Stdin = strings.NewReader(patch)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(patch, outside) || !strings.Contains(patch, "\n# +noted\n") {
		t.Errorf("%v: %s\n%s", err, out, patch)
	}
}
