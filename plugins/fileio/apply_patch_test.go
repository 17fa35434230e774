package fileio

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

const twoFiles = "--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n-three\n+3\n"

func TestAPatchChangesAllOrNone(t *testing.T) {
	f := start(t)
	f.put("a", "\xFF\xFEo\x00n\x00e\x00\r\x00\n\x00t\x00w\x00o\x00")
	f.put("b", "three!\n")
	f.fails("apply_patch", input{"patch": twoFiles}, sdk.CodeConflict, `hunk 1 of "b" does not fit`, `Line 1 has "three!"`)
	f.put("b", "three\ncaf\xe9\n")
	equal(t, "the text", f.Call("apply_patch", input{"patch": twoFiles}).Text, "modified a\nmodified b")
	f.holds("a", "\xFF\xFEo\x00n\x00e\x00\r\x00\n\x002\x00")
	f.holds("b", "3\ncaf\xe9\n")
	f.fails("apply_patch", input{"patch": "--- b\n+++ b\n@@\n-3\n+é\n"}, sdk.CodeInvalidArgument, "encoding")
	f.fails("apply_patch", input{"patch": "--- /dev/null\n+++ b/b\n@@\n+x\n"}, sdk.CodeConflict, "exists already")
	f.fails("apply_patch", input{"patch": "--- a/b\n+++ /dev/null\n@@\n-3\n"}, sdk.CodeConflict, "more lines")
	f.lists(".", "a", "b")
}

func TestAPatchThatCannotBeJournaledChangesNothing(t *testing.T) {
	f := start(t)
	f.must(os.MkdirAll(filepath.Join(f.StateDir, "locks"), 0o700))
	f.must(os.WriteFile(filepath.Join(f.StateDir, "locks", "changesets"), nil, 0o600))
	f.fails("apply_patch", input{"patch": "--- /dev/null\n+++ b/new\n@@\n+x\n"}, sdk.CodeUnavailable, "No file was changed", "journal")
	f.lists(".")
}

func TestAPatchIsPlannedAndBoundToItsPreview(t *testing.T) {
	f := start(t)
	f.put("a", "one\n")
	f.put("b", "two\n")
	in := input{"patch": "*** Begin Patch\n*** Update File: a\n*** Move to: sub/c\n-one\n+1\n*** Delete File: b\n*** Add File: d\n+new\n*** End Patch"}
	plan, err := f.Plan("apply_patch", in)
	f.must(err)
	var effects []string
	for _, effect := range plan.Effects {
		effects = append(effects, string(effect.Kind)+" "+effect.Path[len(f.Workspace)+1:])
	}
	equal(t, "the effects", strings.Join(effects, ", "), "read a, write a, write sub/c, write b, write d")
	contains(t, plan.Preview.Body, "moved sub/c from a", "-one\n+1\n", "deleted b", "-two\n", "+new\n")

	call := &sdk.Call{Session: f.Session, Config: &sdk.Config{StateDir: f.StateDir}, WantPreview: true}
	approved := patchInput{Patch: in["patch"].(string)}
	_, err = planPatch(t.Context(), call, &approved)
	f.must(err)
	f.put("b", "precious\n")
	_, err = approved.apply(t.Context(), call, newPatchTree(approved.targets, (*patchTarget).resolved))
	contains(t, fmt.Sprint(err), "changed since this call was approved")
	result := f.Call("apply_patch", in)
	equal(t, "whether the title is the same", result.Plan.Preview.Title == plan.Preview.Title, false)
	f.lists(".", "d", "sub")
	f.holds("sub/c", "1\n")
}

// What git diff prints for random changes must turn the old tree into the new.
func TestPatchesAgreeWithGit(t *testing.T) {
	testkit.SkipIfShort(t, "it runs git on many random patches")
	f := start(t)
	git := func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir = f.Workspace
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
		out, err := cmd.Output()
		f.must(err)
		return string(out)
	}
	snapshot := func() string {
		git("add", "-A")
		return strings.TrimSpace(git("write-tree"))
	}
	git("init", "-q")
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"", "}", "x", "x ", "-- a", "++ b", "@@ c", "- ", `\ d`, "é", "*** End Patch"}
	mutate := func(text, end string) string {
		lines := slices.Collect(strings.Lines(text))
		for range 1 + random.IntN(6) {
			at := random.IntN(len(lines) + 1)
			lines = slices.Delete(lines, at, min(len(lines), at+random.IntN(2)))
			for range random.IntN(4) {
				lines = slices.Insert(lines, at, words[random.IntN(len(words))]+end)
			}
		}
		if random.IntN(4) == 0 {
			return strings.TrimSuffix(strings.Join(lines, ""), end)
		}
		return strings.Join(lines, "")
	}
	before := snapshot()
	for round := range 15 {
		for i := range 30 {
			name := fmt.Sprintf([]string{"f%d", "a/with space %d", "b/é%d"}[i%3], i)
			old, err := os.ReadFile(f.path(name))
			switch action := random.IntN(10); {
			case err == nil && action == 0:
				f.must(os.Remove(f.path(name)))
			case err == nil && action == 1:
				f.must(os.Rename(f.path(name), f.path(fmt.Sprintf("moved%d-%d", round, i))))
			case err == nil && action == 2:
				f.must(os.Chmod(f.path(name), []os.FileMode{0o644, 0o755}[round%2]))
			default:
				f.put(name, mutate(string(old), []string{"\n", "\r\n"}[i%2]))
			}
		}
		after := snapshot()
		diff := git("diff", "-C", fmt.Sprintf("-U%d", round%4), before, after)
		git("read-tree", "--reset", "-u", before)
		if result := f.Call("apply_patch", input{"patch": diff}); result.Err != nil {
			t.Fatalf("round %d: %v", round, result.Err)
		}
		if got := snapshot(); got != after {
			t.Fatalf("round %d differs from git's tree: %q", round, git("diff", after, got))
		}
		before = after
	}
}
