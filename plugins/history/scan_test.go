//go:build unix

package history

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/sdk"
)

const project = `mkdir -p src/deep build/old; echo alpha >src/a; echo d >src/deep/d; echo r >run; ln -s src/a link
	echo o >build/old/o; echo K=1 >.env; printf 'build/\r\n.env\r\n' >.gitignore`

func TestNoChangeIsMissedAndEachIsUndone(t *testing.T) {
	for name, test := range map[string]struct {
		setUp, script string
		want          []string
	}{
		"same size and time":    {"", "cp -p src/a ../t; echo omega >src/a; touch -r ../t src/a", []string{"modified src/a"}},
		"same content":          {"", "echo alpha >src/a; touch run; echo t >t; rm t", nil},
		"renamed folder":        {"", "mv src/deep lib; echo more >>lib/d", []string{"created lib/d", "deleted src/deep/d"}},
		"file to folder":        {"", "rm run; mkdir run; echo x >run/x", []string{"modified run", "created run/x"}},
		"folder to link":        {"", "mv src/deep ..; ln -s ../../deep src/deep", []string{"modified src/deep", "deleted src/deep/d"}},
		"modes":                 {"", "chmod 4755 run; chmod 700 src", []string{"modified run", "modified src"}},
		"link":                  {"", "ln -sf run link", []string{"modified link"}},
		"empty folder":          {"mkdir empty", "rmdir empty; mkdir -p a/b", []string{"created a/b", "deleted empty"}},
		"odd names":             {"echo 1 >'a\nb'; echo 2 >' -*'", "rm 'a\nb' ' -*'", []string{"deleted  -*", "deleted a\nb"}},
		"several chunks":        {"head -c 3000000 /dev/urandom >big", "echo x >>big", []string{"modified big"}},
		"ignored single file":   {"", "rm .env", []string{"deleted .env"}},
		"nested repository":     {"mkdir -p sub/.git sub/build; echo s >sub/build/s", "rm sub/build/s", []string{"deleted sub/build/s"}},
		"ignoring what it does": {"", "echo src >>.gitignore; rm src/a", []string{"modified .gitignore", "deleted src/a"}},
		"no longer ignoring":    {"", "rm .gitignore", []string{"deleted .gitignore"}},
		"negated in ignored":    {"mkdir log; echo k >log/keep; printf 'log/**\n!log/keep' >>.gitignore", "rm log/keep", []string{"deleted log/keep"}},
		"new hard link":         {"", "ln run other; echo x >>other", []string{"created other", "modified run"}},
		"hard link outside":     {"ln run ../other", "echo x >>../other", []string{"modified run"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := start(t, project+"\n"+test.setUp)
			before := testkit.ReadTree(t, p.work)
			p.run(":")
			call := p.run(test.script, test.want...)
			if test.want != nil {
				after := testkit.ReadTree(t, p.work)
				undo := p.undo(call.ID)
				before.Expect(t, p.work)
				p.undo(undo)
				after.Expect(t, p.work)
			}
		})
	}
}

func TestAWorkspaceThatIsRemovedOrReplaced(t *testing.T) {
	p := start(t, "echo 1 >f")
	before := testkit.ReadTree(t, p.work)
	p.undo(p.run("cd ..; rm -r work", "deleted f").ID)
	before.Expect(t, p.work)
	p.run("cd ..; mv work old; mkdir work; echo 2 >work/f", "modified f")
	p.run("echo 3 >f", "modified f")
}

func TestAWriteThroughAMemoryMap(t *testing.T) {
	p := start(t, "echo 1 >f")
	call := p.begin(p.call())
	file, err := os.OpenFile(filepath.Join(p.work, "f"), os.O_RDWR, 0)
	p.must(err)
	memory, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_WRITE, unix.MAP_SHARED)
	p.must(err)
	memory[0] = '2'
	p.must(unix.Munmap(memory))
	p.must(file.Close())
	p.end(call, "modified f")
}

func TestALostOrOverflowedWatch(t *testing.T) {
	p := start(t, "touch a b; mkdir sub")
	call := p.begin(p.call())
	limit := 16384
	if text, err := os.ReadFile("/proc/sys/fs/inotify/max_queued_events"); err == nil {
		_, _ = fmt.Sscan(string(text), &limit)
	}
	// Events for two names in turn are not merged.
	for i := range limit + 10 {
		p.must(os.Chmod(filepath.Join(p.work, []string{"a", "b"}[i%2]), 0o644))
	}
	p.sh("echo 1 >sub/late")
	p.end(call, "created sub/late")

	p.workspaces[p.work].watcher.Close()
	p.run("echo 2 >sub/late", "modified sub/late")
}

func TestWhatIsNotKeptIsNamedAndNeverDestroyed(t *testing.T) {
	p := start(t, project+"\nmkdir .git; echo x >.git/HEAD; head -c 5000000 /dev/zero >big")
	p.run("echo x >build/new; echo y >.git/HEAD")
	call := p.run("mv big moved; rm -r build .git run",
		"deleted .git (not kept)", "deleted big (not kept)", "deleted build (not kept)", "created moved (not kept)", "deleted run")
	result, _ := p.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{CallID: call.ID}, Force: true})
	p.expectPaths(result.Skipped, ".git", "big", "build", "moved")
	p.sh("test -f moved; test -f run; test ! -e build")
}

func TestAFolderIsFollowedOnceItIsNoLongerIgnored(t *testing.T) {
	p := start(t, project)
	other := p.another()
	p.run(":")
	other.run(":")
	p.sh(": >.gitignore")
	p.run("rm build/old/o", "deleted build/old/o")
	other.run("echo n >build/old/n", "created build/old/n")
}

func TestAFolderIsFollowedOnceTheRepositoryNoLongerExcludesIt(t *testing.T) {
	p := start(t, "mkdir -p .git/info notes; echo notes >.git/info/exclude; echo 1 >notes/n")
	p.run(":")
	p.sh(": >.git/info/exclude")
	p.run("rm notes/n", "deleted notes/n")
}

func TestPlannedWritesAreKeptInIgnoredFoldersAndOutside(t *testing.T) {
	p := start(t, project+"\necho out >../outside")
	before := testkit.ReadTree(t, p.work)
	call := p.call("build", "../outside", "new/deep/f")
	call.Unseen = true
	p.begin(call)
	p.sh("rm -r build ../outside; mkdir -p new/deep; echo f >new/deep/f")
	p.end(call, "deleted "+filepath.Join(p.work, "../outside"), "deleted build/old/o", "created new/deep/f")
	p.undo(call.ID)
	before.Expect(t, p.work)
	p.sh("test -f ../outside")
}

func TestAPathThatTheUserRemovedIsNotGivenToALaterCall(t *testing.T) {
	p := start(t, "mkdir -p a/b; echo 1 >a/b/c")
	p.end(p.begin(p.call("a/b/c")))
	p.sh("rm -r a")
	p.run("mkdir -p a/b", "created a/b")
}

func TestAWorkspaceThatIsTooLargeIsNamed(t *testing.T) {
	p := start(t, "for n in 1 2 3; do head -c 400000 /dev/urandom >$n; done")
	p.config.History.MaxBytes = 1 << 20
	p.run("rm 1", "unknown . (not kept)")
	call := p.begin(p.call("2"))
	p.sh("rm 2")
	p.end(call, "deleted 2")
	findings := p.diagnose(t.Context(), &sdk.Call{Session: call.Session})
	if !strings.Contains(findings[0].Detail, "history.max_bytes") || findings[0].Fix == "" {
		t.Errorf("doctor says %+v", findings)
	}
}

func TestUnkept(t *testing.T) {
	p := start(t, project+"\nmkdir .git; head -c 5000000 /dev/zero >src/deep/big")
	for path, want := range map[string][]string{
		".": {".git", "build", "src/deep/big"}, "build/old": {"build/old"}, ".git": {".git"},
		"src/a": nil, ".env": nil, "build/old/o": nil, "missing": nil,
	} {
		unkept, err := p.Unkept(t.Context(), p.call(path))
		p.must(err)
		p.expectPaths(unkept, want...)
	}
}

func TestOverlappingCallsOfTwoHosts(t *testing.T) {
	p := start(t, "echo 0 >f")
	other := p.another()
	p.sh("echo mine >before")
	long := p.begin(p.call())
	p.sh("echo 1 >early")
	edit := other.begin(other.call("f"))
	p.sh("echo 2 >f; echo 3 >during")
	other.end(edit, "modified f")
	other.run("echo 4 >short", "created short")
	p.sh("echo 5 >late")
	p.end(long, "created during", "created early", "created late")
	p.sh("echo mine >after")
	other.run(":")
}

// kill leaves the process's calls open and drops its lock, as SIGKILL would.
func (p *process) kill(call sdk.HistoryCall) {
	p.owner.remove(call.ID)
	p.must(p.owner.lock.Close())
}

func TestTheCallOfAKilledProcessIsEndedByTheNext(t *testing.T) {
	p := start(t, project)
	before := testkit.ReadTree(t, p.work)
	call := p.begin(p.call())
	p.sh("rm -r src/deep; echo x >run")
	p.must(os.Chtimes(p.owner.lock.Path(), time.Now(), time.Now()))
	p.kill(call)
	p.another().undo(sdk.Last)
	before.Expect(t, p.work)
}

func TestACallOutlivesItsKilledProcess(t *testing.T) {
	p := start(t, "echo 0 >f")
	call := p.begin(p.call())
	p.sh("echo 1 >early")
	p.kill(call)
	p.another().run(":")
	p.sh("echo 1 >f")
	p.another().end(call, "created early", "modified f")
}

func TestACallThatNobodyEndsIsClosedInTime(t *testing.T) {
	p := start(t, "")
	p.kill(p.begin(p.call()))
	next := p.another()
	next.must(next.update(t.Context(), func(t *txn) error {
		t.Exec(`UPDATE open_calls SET orphaned = orphaned - ?`, int64(2*orphanLifetime))
		return nil
	}))
	p.sh("echo 1 >late")
	next.expectListed("created late (uncertain)")
	p.sh("echo mine >later")
	next.expectListed("created late (uncertain)")
}

func TestAPatchWhosePluginWasKilledIsSettledAtTheCallsEnd(t *testing.T) {
	p := start(t, "")
	call := p.call()
	call.Writes = []sdk.PlannedWrite{{Path: filepath.Join(p.work, "f")}}
	p.begin(call)
	die := func(io.Writer) error { panic("killed") }
	set := changeset.Set{LockDir: p.lockDir(), Steps: []changeset.Step{{Path: call.Writes[0].Path, Action: changeset.WriteFile, Content: die}}}
	func() {
		defer func() { _ = recover() }()
		p.must(set.Apply(t.Context()))
	}()
	p.sh("ls ../state/locks/changesets/*.staging")
	p.end(call)
	p.sh(`test -z "$(find . ../state/locks/changesets -type f)"`)
}

func TestTheTemporaryFilesOfWritesAreNoChanges(t *testing.T) {
	start(t, "").run("touch .errand-0123abcd.tmp .errand-ABCDEFGH27-0.new .errand-ABCDEFGH27-12.old .errand-notes .errand-x-1.new",
		"created .errand-notes", "created .errand-x-1.new")
}

func TestLateChangesOfABackgroundCallAreUncertain(t *testing.T) {
	p := start(t, "")
	call := p.call()
	call.Background = true
	p.begin(call)
	p.sh("echo 1 >early")
	p.expectListed("created early")
	p.must(p.update(t.Context(), func(t *txn) error {
		t.Exec(`UPDATE calls SET started = started - ?`, int64(2*backgroundCertainty))
		return nil
	}))
	p.sh("echo 2 >late")
	p.run("echo 3 >foreground", "created foreground")
	p.end(call, "created early", "created late (uncertain)")

	result, _ := p.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{SessionID: sdk.Last}})
	p.expectPaths(result.Skipped, "late")
	p.sh("test -f late; test ! -e early; test ! -e foreground")
	p.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{SessionID: sdk.Last}, Uncertain: true})
	p.sh("test ! -e late")
}

func TestAClientsOwnEditSpansTwoProcesses(t *testing.T) {
	p := start(t, "echo 0 >f; echo 0 >g")
	before, after := p.another(), p.another()
	edit, refused := p.call("f"), p.call("g")
	edit.ClientCallID, refused.ClientCallID = "edit", "refused"
	before.begin(edit)
	before.begin(refused)
	before.close()
	p.sh("echo 1 >f")
	p.run("echo 1 >g", "modified g")
	after.end(sdk.HistoryCall{Session: edit.Session, ClientCallID: "edit"}, "modified f")
	p.undo(edit.ID)
	p.sh("grep -q 0 f")
}
