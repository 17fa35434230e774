//go:build unix

package history

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

func (p *process) packBytes() (size int) {
	for _, content := range testkit.ReadTree(p.t, filepath.Join(p.store.Dir(), "packs")) {
		size += len(content)
	}
	return size
}

func (p *process) stateHolds(text string) bool {
	// Closing any descriptor of the database would drop this process's locks on it.
	p.store.Close()
	for _, content := range testkit.ReadTree(p.t, p.config.StateDir) {
		if strings.Contains(content, text) {
			return true
		}
	}
	return false
}

func TestContentIsStoredOnceCompressedAndNotAsPlainBytes(t *testing.T) {
	p := start(t, "head -c 100000 /dev/urandom >random; yes | head -c 3000000 >text; echo q7Zr41madeUp9xKd02Lm >.env")
	p.run("cp random copy", "created copy")
	if size := p.packBytes(); size < 100_000 || size > 110_000 {
		t.Errorf("the packs take %d bytes", size)
	}
	if p.stateHolds("q7Zr41madeUp9xKd02Lm") {
		t.Error("the secret is in the state folder")
	}
}

func TestTheOldestGoFirstAndLeaveTheDisk(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.config.History.MaxBytes = 1_000_000
	var calls []sdk.HistoryCall
	for range 12 {
		calls = append(calls, p.run("cp f ../previous; head -c 200000 /dev/urandom >f", "modified f"))
		if size := p.packBytes(); size > 1_000_000 {
			t.Fatalf("the packs take %d bytes", size)
		}
	}
	_, err := p.Undo(t.Context(), sdk.UndoRequest{Selection: sdk.Selection{CallID: calls[0].ID}})
	if sdk.AsError(err).Code != sdk.CodeNotFound {
		t.Errorf("the oldest call: %v", err)
	}
	p.undo(sdk.Last)
	p.sh("cmp f ../previous")
}

func TestPruningEverythingSparesARunningCall(t *testing.T) {
	p := start(t, "head -c 100000 /dev/urandom >telltale-name; echo 0 >f")
	other := p.another()
	p.run("rm telltale-name", "deleted telltale-name")
	call := p.begin(p.call())
	freed, err := other.Prune(t.Context(), time.Now())
	p.must(err)
	if freed < 100_000 || p.packBytes() > 1000 {
		t.Errorf("it freed %d bytes, and left %d", freed, p.packBytes())
	}
	p.sh("echo 1 >f")
	p.end(call, "modified f")
	p.undo(sdk.Last)

	_, err = other.Prune(t.Context(), time.Now())
	p.must(err)
	other.store.Close()
	if p.packBytes() > 0 || p.stateHolds("telltale-name") {
		t.Error("something is left")
	}
	// The first process must notice that it has to start over.
	p.undo(p.run("echo 2 >f", "modified f").ID)
	p.sh("grep -q 0 f")
}

func TestContentThatAPowerCutTookIsStoredAgain(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.run(":")
	p.must(os.Truncate(filepath.Join(p.store.Dir(), "packs", "1"), 0))
	next := p.another()
	next.undo(next.run("echo 1 >f", "modified f").ID)
	p.sh("grep -q 0 f")
}

func TestTheHistoryCanBeRemovedUnderAProcess(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.run("echo 1 >f", "modified f")
	p.must(os.RemoveAll(p.store.Dir()))
	p.undo(p.run("echo 2 >f", "modified f").ID)
	p.sh("grep -q 1 f")
}

func TestWhenContentCannotBeWritten(t *testing.T) {
	p := start(t, "echo 0 >f")
	pack := filepath.Join(p.store.Dir(), "packs", "1")
	p.must(os.MkdirAll(pack, 0o700))
	if err := p.Begin(t.Context(), p.call("f")); err == nil {
		t.Error("a planned write was let through")
	}
	p.run("echo 1 >f", "unknown . (not kept)")
	p.expectListed("unknown . (not kept)")
	p.must(os.Remove(pack))
	p.undo(p.run("echo 2 >f", "modified f").ID)
	p.sh("grep -q 1 f")
}

func TestUndoingPartlyPrunedCallsTakesForce(t *testing.T) {
	p := start(t, "echo 0 >f")
	p.run("echo 1 >f", "modified f")
	between := time.Now()
	last := p.run("echo 2 >f", "modified f")
	_, err := p.Prune(t.Context(), between)
	p.must(err)

	for _, selection := range []sdk.Selection{lastSession, {SessionID: p.session}, {Since: between.Add(-time.Hour)}} {
		result, _ := p.tryUndo(sdk.UndoRequest{Selection: selection})
		p.expectPaths(result.Conflicts, ".")
	}
	for _, selection := range []sdk.Selection{{CallID: last.ID}, {SessionID: p.session, Since: between}} {
		result, _ := p.tryUndo(sdk.UndoRequest{Selection: selection, DryRun: true})
		p.expectPaths(result.Conflicts)
	}
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: lastSession, Force: true})
	p.expectPaths(result.Skipped, ".")
	p.sh("grep -q 1 f")

	next := p.another()
	next.run("echo 3 >f", "modified f")
	result, _ = next.tryUndo(sdk.UndoRequest{Selection: lastSession})
	p.expectPaths(result.Conflicts)
}
