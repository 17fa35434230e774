package history

import (
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

// awaitFileClock waits the few milliseconds until files get a later time than that.
func awaitFileClock(when time.Time) {
	for fileClock() <= when.UnixNano() {
		runtime.Gosched()
	}
}

// runLater is run for a script that must begin in a later tick of the clock than
// the files that it moves were made in. It does not check the changes.
func (p *process) runLater(script string) sdk.HistoryCall {
	p.t.Helper()
	if _, known := birthOf(p.work); !known {
		p.t.Skip("this file system does not tell when a file was made")
	}
	awaitFileClock(time.Now())
	call := p.begin(p.call())
	p.sh(script)
	_, err := p.End(p.t.Context(), call)
	p.must(err)
	return call
}

func TestUndoLeavesTheOnlyCopyOfAMovedFile(t *testing.T) {
	for name, test := range map[string]struct{ scripts, left []string }{
		"from outside":       {[]string{"mv ../outside data"}, []string{"data"}},
		"from ignored":       {[]string{"mv build/old/o data"}, []string{"data"}},
		"an ignored folder":  {[]string{"mv build kept"}, []string{"build", "kept/old/o", "kept/old", "kept"}},
		"edited and renamed": {[]string{"mv ../outside a", "sed -i s/out/in/ a", "mv a data"}, []string{"data"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, project+"\necho out >../outside")
			for _, script := range test.scripts {
				p.runLater(script)
			}
			moved := testkit.ReadTree(t, p.work)
			p.runLater("echo new >new")
			result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession, Force: true})
			p.expectPaths(result.Skipped, test.left...)
			moved.Expect(t, p.work)
		})
	}
}

func TestOnlyAForcedUndoReplacesTheOnlyCopyOfAMovedFile(t *testing.T) {
	p := start(t, project)
	p.runLater("mv build/old/o src/a")
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Conflicts, "src/a")
	p.tryUndo(sdk.UndoRequest{Selection: lastSession, Force: true})
	p.sh("grep -q alpha src/a")
}

func TestUndoRemovesAnOldFileThatIsNotTheOnlyCopy(t *testing.T) {
	for _, script := range []string{
		"mv run a; mv src z; echo more >>a", "sed -i.bak s/absent// run", "ln build/old/o linked",
		"cp -p build/old/o copy", "echo new >../new; mv ../new .",
	} {
		p := start(t, project)
		before := testkit.ReadTree(t, p.work)
		p.undo(p.runLater(script).ID)
		before.Expect(t, p.work)
	}
}

func TestAMoveWhoseEndsAreFoundInTwoTurnsIsUndone(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	awaitFileClock(time.Now())
	call := p.begin(p.call())
	p.sh("mv src/a a")
	p.end(p.begin(p.call("src/a")))
	p.end(call, "created a", "deleted src/a")
	p.undo(call.ID)
	before.Expect(t, p.work)
}

func TestAFileThatIsWrittenAndMovedBetweenTwoTurnsIsUndone(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	p.runLater("echo one >src/seed")
	awaitFileClock(time.Now())
	call := p.begin(p.call())
	p.sh("echo two >src/seed; mv src/seed seed")
	p.end(p.begin(p.call("src/seed")))
	p.end(call, "created seed", "deleted src/seed")
	p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	before.Expect(t, p.work)
}

func TestAFileThatAnOverlappingCallSavesIsNotTakenForMovedIn(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	slow := p.begin(p.call("src/a"))
	p.sh("echo new >../draft")
	awaitFileClock(time.Now())
	later := p.begin(p.call("src/a"))
	p.sh("mv ../draft src/a")
	p.end(later, "modified src/a")
	p.end(slow)
	p.undo(later.ID)
	before.Expect(t, p.work)
}

func TestAFileThatLeavesAndComesBackIsUndone(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	for _, script := range []string{"echo more >>src/a", "mv src/a ../aside", "mv ../aside src/a", "echo again >>src/a"} {
		p.runLater(script)
	}
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Conflicts)
	before.Expect(t, p.work)
}

func TestAMovedFileStaysIfItsRemovalFromTheOldPlaceIsUncertain(t *testing.T) {
	p := start(t, project)
	p.runLater("mv src/a a")
	p.must(p.update(t.Context(), func(t *txn) error {
		t.Exec(`UPDATE changes SET uncertain = 1 WHERE path = ?`, filepath.Join(p.work, "src/a"))
		return nil
	}))
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Skipped, "src/a", "a")
	p.sh("grep -q alpha a")
}

func TestAFolderThatTheUserMovesWhileATerminalRunsIsLeftAlone(t *testing.T) {
	p := start(t, "mkdir -p ../photos/old; echo 1 >../photos/old/a")
	call := p.call()
	call.Background = true
	p.begin(call)
	p.sh("mkdir -p src/deep; echo 2 >src/deep/b")
	p.expectListed("created src/deep/b")

	// The terminal's certain time ends now.
	doubt := time.Now()
	p.must(p.update(t.Context(), func(t *txn) error {
		t.Exec(`UPDATE calls SET started = ?`, doubt.Add(-backgroundCertainty).UnixNano())
		return nil
	}))
	awaitFileClock(doubt)
	p.sh("mv ../photos .; mv src lib")
	p.end(call, "created lib/deep/b (uncertain)", "created photos/old/a (uncertain)")

	moved := testkit.ReadTree(t, p.work)
	p.tryUndo(sdk.UndoRequest{Selection: lastSession})
	moved.Expect(t, p.work)
}
