//go:build unix

package history

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

var lastSession = sdk.Selection{SessionID: sdk.Last}

func TestAConflictStopsTheUndoAndAForcedOneCanBeUndone(t *testing.T) {
	for name, test := range map[string]struct{ script, theirs, conflict string }{
		"changed":           {"echo 1 >f; echo 1 >g", "echo mine >g", "g"},
		"removed":           {"echo 1 >f; echo 1 >g", "rm g", "g"},
		"made again":        {"echo 1 >f; rm g", "echo mine >g", "g"},
		"folder in the way": {"echo 1 >f; rm g; mkdir g", "echo mine >g/mine", "g"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, "echo 0 >f; echo 0 >g")
			before := testkit.ReadTree(t, p.work)
			call := p.begin(p.call())
			p.sh(test.script)
			_, err := p.End(t.Context(), call)
			p.must(err)
			p.sh(test.theirs)
			theirs := testkit.ReadTree(t, p.work)

			result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
			p.expectPaths(result.Conflicts, test.conflict)
			theirs.Expect(t, p.work)
			_, forced := p.tryUndo(sdk.UndoRequest{Selection: lastSession, Force: true})
			before.Expect(t, p.work)
			p.undo(forced)
			theirs.Expect(t, p.work)
		})
	}
}

func TestAChangeBetweenTwoCallsIsAConflict(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.run("echo 1 >>f", "modified f")
	p.sh("echo mine >>f")
	p.run("echo 2 >>f", "modified f")
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Conflicts, "f")
	p.undo(sdk.Last)
	p.sh("tail -1 f | grep -q mine")
}

func TestANewFolderStaysForTheUsersFile(t *testing.T) {
	p := start(t, "")
	p.run("mkdir -p new/sub; echo 1 >new/sub/f", "created new/sub/f")
	p.sh("echo mine >new/mine")
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Skipped, "new")
	p.sh("test -f new/mine; test ! -e new/sub")
}

func TestUndoFollowsNoLink(t *testing.T) {
	p := start(t, "mkdir d ../elsewhere; echo 0 >d/f")
	p.run("rm d/f", "deleted d/f")
	p.sh("rmdir d; ln -s ../elsewhere d")
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession, Force: true})
	p.expectPaths(result.Conflicts, "d/f")
	p.sh("test ! -e ../elsewhere/f")
}

func TestLastWalksBackAndAnUndoneUndoComesBack(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.run("echo 1 >f", "modified f")
	p.run("echo 2 >f", "modified f")
	p.run(":")
	p.undo(sdk.Last)
	redo := p.undo(p.undo(sdk.Last))
	p.sh("grep -q 1 f")
	p.undo(p.undo(redo))
	p.undo(sdk.Last)
	p.sh("grep -q 0 f")
	_, err := p.Undo(t.Context(), sdk.UndoRequest{Selection: sdk.Selection{Workspace: p.work, CallID: sdk.Last}})
	if sdk.AsError(err).Code != sdk.CodeNotFound {
		t.Errorf("with nothing left: %v", err)
	}
}

func TestOnePathComesBackWithItsFolder(t *testing.T) {
	p := start(t, "mkdir -m 750 d; echo 1 >d/one; echo 2 >d/two")
	before := testkit.ReadTree(t, p.work)
	p.run("rm -r d", "deleted d/one", "deleted d/two")
	p.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{CallID: sdk.Last, Paths: []string{filepath.Join(p.work, "d/one")}}})
	if got := before.Differences(testkit.ReadTree(t, p.work)); len(got) != 1 || got[0] != "d/two" {
		t.Errorf("these differ: %q", got)
	}
	p.undo(sdk.Last)
	before.Expect(t, p.work)
}

func TestTheNetDiffIsOneThatGitApplies(t *testing.T) {
	p := start(t, `printf 'a\r\nb\r\n' >crlf; echo g >gone; echo r >run; printf 'no end' >open; ln -s gone link; git init -q`)
	before := testkit.ReadTree(t, p.work)
	p.run("echo n >new; rm gone", "deleted gone", "created new")
	p.run(`printf 'a\r\nc\r\n' >crlf; chmod +x run; echo >>open; ln -sf run link; echo m >>new`,
		"modified crlf", "modified link", "modified new", "modified open", "modified run")
	patch := ""
	p.must(p.Diff(t.Context(), sdk.Selection{Workspace: p.work}, func(d sdk.FileDiff) error {
		patch += d.Diff
		return nil
	}))
	p.must(os.WriteFile(filepath.Join(p.work, "../patch"), []byte(patch), 0o600))
	p.sh("git apply -R ../patch")
	before.Expect(t, p.work)
}

func TestPermissionsThatACallTookAwayComeBack(t *testing.T) {
	p := start(t, "mkdir -p shut/in fixed; echo 1 >shut/in/f; echo 2 >fixed/f; echo 3 >secret")
	before := testkit.ReadTree(t, p.work)
	call := p.run("chmod 0 shut secret; echo x >fixed/f; chmod -R a-w fixed",
		"modified fixed", "modified fixed/f", "modified secret", "modified shut")
	p.run(":")
	p.undo(call.ID)
	before.Expect(t, p.work)
	p.run("rm shut/in/f", "deleted shut/in/f")
}

func TestADiffThatIsTooLargeIsOnlyNamed(t *testing.T) {
	file := version{state{exists: true, mode: 0o644}, strings.Repeat("line\n", 100)}
	if got := gitDiff("f", version{}, file, 100); got != "# The diff of /dev/null and b/f is larger than 100 B\n" {
		t.Errorf("the diff is %q", got)
	}
}

func TestAnUndoThatIsKilledBeforeItsEndKeepsItsOwnChanges(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	made := p.run("echo new >new", "created new")
	other := p.another()
	command := other.begin(other.call())

	undo := p.begin(p.call("new"))
	p.must(p.update(t.Context(), func(t *txn) error {
		plan, err := t.planUndo(sdk.UndoRequest{Selection: sdk.Selection{CallID: made.ID}}, true)
		if err != nil {
			return err
		}
		return t.apply(plan, t.findOpen(undo))
	}))
	p.kill(undo)

	other.end(command)
	other.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{Workspace: p.work}, Uncertain: true})
	before.Expect(t, p.work)
}
