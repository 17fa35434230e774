//go:build unix

package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "scripted-server" {
		serveScripted(os.Args[2])
		return
	}
	plugintest.Main(m, Main)
}

type fields = map[string]any

// workspace is the plugin with the scripted server, and some files.
type workspace struct {
	*plugintest.Plugin
	t *testing.T
}

func newWorkspace(t *testing.T, encoding string, files map[string]string) workspace {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	toy := fields{"command": []string{self, "scripted-server", encoding}, "extensions": []string{".toy"}}
	w := workspace{plugintest.Start(t, plugintest.Options{Settings: fields{"servers": fields{"toy": toy}}}), t}
	for name, text := range files {
		w.put(name, text)
	}
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.Workspace, name) }

func (w workspace) put(name, text string) {
	w.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(text), 0o644)); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) setTimeout(seconds float64) {
	w.t.Helper()
	w.Settings.(fields)["timeout_seconds"] = seconds
	if err := w.Configure(); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) serverPID() int {
	w.t.Helper()
	text, _ := os.ReadFile(w.path("server.pid"))
	pid, err := strconv.Atoi(string(text))
	if err != nil {
		w.t.Fatalf("no server has started: %v", err)
	}
	return pid
}

func (w workspace) want(tool string, input fields, text string) {
	w.t.Helper()
	if got := w.Call(tool, input); got.Err != nil || got.Text != text {
		w.t.Errorf("%s %v:\ngot  %q (%v)\nwant %q", tool, input, got.Text, got.Err, text)
	}
}

func (w workspace) wantError(tool string, input fields, code sdk.Code, part string) {
	w.t.Helper()
	if got := w.Call(tool, input); got.Code() != code || !strings.Contains(got.Err.Message, part) {
		w.t.Errorf("%s %v: got %q, %s (%v), want %s with %q", tool, input, got.Text, got.Code(), got.Err, code, part)
	}
}

func at(kind, file string, line int, symbol string) fields {
	return fields{"kind": kind, "file_path": file, "line": line, "symbol": symbol}
}

func rename(file string, line int, symbol, newName string) fields {
	return fields{"file_path": file, "line": line, "symbol": symbol, "new_name": newName}
}

func TestPositionsAreRightInEveryEncoding(t *testing.T) {
	for _, encoding := range []string{"", "utf-8", "utf-16", "utf-32"} {
		t.Run(encoding, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, encoding, map[string]string{
				"a.toy":     "\uFEFFé😀 def größe\r\nend\r\n",
				"b #ü%.toy": "größer 😀😀 größe BAD",
				"c.toy":     "end\n",
			})
			w.want("code_lookup", at("definition", "b #ü%.toy", 1, "größe"), "a.toy:1: é😀 def größe\n")
			w.want("code_diagnostics", fields{"file_path": "b #ü%.toy"}, "b #ü%.toy:1:17: error: that is bad\n")
			w.want("code_rename", rename("b #ü%.toy", 1, "größe", "size"), "--- a/a.toy\n+++ b/a.toy\n@@ -1,2 +1,2 @@\n-é😀 def größe\n+é😀 def size\n end\n"+
				"--- a/b #ü%.toy\t\n+++ b/b #ü%.toy\t\n@@ -1 +1 @@\n"+
				"-größer 😀😀 größe BAD\n\\ No newline at end of file\n+größer 😀😀 size BAD\n\\ No newline at end of file\n")
		})
	}
}

func TestLinesThatEndWithCR(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "end\rdef sum\r"})
	w.want("code_rename", rename("a.toy", 2, "sum", "total"), "--- a/a.toy\n+++ b/a.toy\n@@ -1,2 +1,2 @@\n end\n-def sum\n+def total\n")
}

func TestARenameRefusesAnEditAwayFromTheName(t *testing.T) {
	const text = "one := sum(two, three)"
	for part, want := range map[[2]int]bool{{7, 10}: true, {8, 10}: true, {10, 10}: true, {8, 11}: false, {0, 3}: false, {22, 22}: false} {
		if got := isEditOf("sum", text, part[0], part[1]); got != want {
			t.Errorf("bytes %v of %q: got %v", part, text, got)
		}
	}
}

func TestWaysToNameASymbol(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "use sum\ndef sum\ndef summary\ndef twice\n", "b.toy": "use sum\ndef twice\n"})
	const uses = "a.toy:1: use sum\na.toy:2: def sum\nb.toy:1: use sum\n"
	w.want("code_lookup", at("references", "a.toy", 2, "def sum"), uses)
	w.want("code_lookup", fields{"kind": "references", "file_path": "b.toy", "symbol": "sum"}, uses)
	w.want("code_lookup", fields{"kind": "references", "symbol": "sum"}, uses)
	w.want("code_lookup", fields{"kind": "hover", "symbol": "sum"}, "about\n\nsum\n")
	w.want("code_lookup", fields{"kind": "symbols", "symbol": "SUM"}, "a.toy:2: def sum\na.toy:3: def summary\n")
	w.want("code_lookup", fields{"kind": "symbols", "file_path": "b.toy"}, "b.toy:2: def twice\n")

	w.wantError("code_lookup", fields{"kind": "references", "symbol": "twice"}, sdk.CodeInvalidArgument, "a.toy:4, b.toy:2")
	w.wantError("code_lookup", fields{"kind": "definition", "symbol": "none"}, sdk.CodeNotFound, "No declaration")
	w.wantError("code_lookup", at("hover", "a.toy", 3, "sum"), sdk.CodeNotFound, "It is on lines 1, 2")
	w.wantError("code_lookup", at("hover", "a.toy", 99, "none"), sdk.CodeNotFound, "does not contain")
	w.wantError("code_lookup", at("hover", "gone.toy", 1, "sum"), sdk.CodeNotFound, "does not exist")
	w.wantError("code_lookup", at("hover", "a.txt", 1, "sum"), sdk.CodeInvalidArgument, "no language server")
	w.wantError("code_lookup", at("hover", "a.toy", 1, ""), sdk.CodeInvalidArgument, "symbol must be a name")
	w.wantError("code_rename", rename("a.toy", 2, "sum", "def"), sdk.CodeInvalidArgument, "def is a keyword")
	w.wantError("code_rename", rename("a.toy", 2, "sum", "a b"), sdk.CodeInvalidArgument, "one identifier")
}

func TestAnswersAreAboutTheFilesAsTheyAreNow(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "def x\n", "b.toy": "1 x\n", "c.toy": "2 x\n"})
	references := at("references", "a.toy", 1, "x")
	w.want("code_lookup", references, "a.toy:1: def x\nb.toy:1: 1 x\nc.toy:1: 2 x\n")
	first := w.serverPID()

	w.put("b.toy", "\n3 x")
	w.put("new/deep/d.toy", "4 x\n")
	if err := os.Remove(w.path("c.toy")); err != nil {
		t.Fatal(err)
	}
	w.want("code_lookup", references, "a.toy:1: def x\nb.toy:2: 3 x\nnew/deep/d.toy:1: 4 x\n")
	if err := os.Rename(w.path("new"), w.path("moved")); err != nil {
		t.Fatal(err)
	}
	w.want("code_lookup", references, "a.toy:1: def x\nb.toy:2: 3 x\nmoved/deep/d.toy:1: 4 x\n")
	w.put("moved/deep/d.toy", "5 x\n")
	w.want("code_lookup", references, "a.toy:1: def x\nb.toy:2: 3 x\nmoved/deep/d.toy:1: 5 x\n")
	if w.serverPID() != first {
		t.Error("the server was started again")
	}
}

func TestASourceThatIsALinkFollowsItsTarget(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "use x\n", ".shared/b.txt": "def x\n"})
	if err := os.Symlink(".shared/b.txt", w.path("b.toy")); err != nil {
		t.Fatal(err)
	}
	w.want("code_lookup", at("definition", "a.toy", 1, "x"), "b.toy:1: def x\n")
	w.put(".shared/b.txt", "\ndef x\n")
	w.want("code_lookup", at("definition", "a.toy", 1, "x"), "b.toy:2: def x\n")
}

func TestAChangeToAMembersSetupStartsTheServerAgain(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"go.work": "", "member/a.go": "def x\n", "member/go.sum": ""})
	// The scripted server passes for gopls under that name.
	gopls := filepath.Join(t.TempDir(), "gopls")
	servers := w.Settings.(fields)["servers"].(fields)
	if err := os.Symlink(servers["toy"].(fields)["command"].([]string)[0], gopls); err != nil {
		t.Fatal(err)
	}
	servers["go"] = fields{"command": []string{gopls, "scripted-server", ""}}
	w.setTimeout(30)

	w.want("code_lookup", at("definition", "member/a.go", 1, "x"), "member/a.go:1: def x\n")
	first := w.serverPID()
	w.put("member/go.sum", "example.invalid/m v1.0.0 h1:x\n")
	w.want("code_lookup", at("definition", "member/a.go", 1, "x"), "member/a.go:1: def x\n")
	if w.serverPID() == first {
		t.Error("the first server still answers")
	}
}

func TestFilesThatMayNotBeReadNeverShow(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "def x key\n", "private.toy": "x def key BAD\n"})
	w.Readable = func(path string) bool { return !strings.Contains(path, "private") }
	w.ChangedFiles = []string{w.path("private.toy"), w.path("a.toy")}

	w.want("code_lookup", at("references", "a.toy", 1, "x"), "a.toy:1: def x key\n")
	w.want("code_lookup", fields{"kind": "symbols", "symbol": "key"}, "The language server found nothing.\n")
	w.want("code_diagnostics", fields{}, "No errors or warnings. Files checked: 1.\n")
	w.wantError("code_lookup", at("definition", "a.toy", 1, "key"), sdk.CodeDenied, "may not read")
	w.wantError("code_lookup", at("hover", "a.toy", 1, "key"), sdk.CodeDenied, "read_file")
	w.wantError("code_rename", rename("a.toy", 1, "x", "y"), sdk.CodeDenied, "may not read")
}

func TestDiagnosticsOfTheSessionsChanges(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "BAD\n", "b.toy": "fine\nBAD\n", "README.md": ""})
	w.want("code_diagnostics", fields{}, "The check is not complete. Files checked: 0.\nHistory knows of no source file that this session has changed. Give a file_path.\n")
	w.ChangedFiles = []string{w.path("README.md"), w.path("gone.toy"), w.path("b.toy")}
	w.want("code_diagnostics", fields{}, "b.toy:2:1: error: that is bad\n")
	w.put("b.toy", "fine\n")
	w.want("code_diagnostics", fields{}, "No errors or warnings. Files checked: 1.\n")
}

func TestAServerThatFailsCostsOneCall(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "def x\ncrash junk\n"})
	for symbol, cause := range map[string]string{"crash": "exited with code 3\npanic: as scripted", "junk": "the next call starts it again"} {
		w.wantError("code_lookup", at("definition", "a.toy", 2, symbol), sdk.CodeUnavailable, cause)
		w.want("code_lookup", at("definition", "a.toy", 1, "x"), "a.toy:1: def x\n")
	}
}

func TestAServerThatHangsIsStopped(t *testing.T) {
	testkit.SkipIfShort(t, "it waits out a real time limit")
	t.Parallel()
	// The second is more than a pipe holds, for a server that has stopped reading.
	w := newWorkspace(t, "", map[string]string{"a.toy": "def x hang\n", "b.toy": strings.Repeat("long\n", 100_000), "c.toy": "silent\n"})
	w.ChangedFiles = []string{w.path("c.toy")}
	w.setTimeout(0.5)
	w.wantError("code_lookup", at("definition", "a.toy", 1, "hang"), sdk.CodeUnavailable, "within 500ms")
	var result diagnosticsResult
	w.Call("code_diagnostics", fields{}).Decode(&result)
	if result.Complete || result.FilesChecked != 0 || !strings.Contains(result.Text(), "not complete") {
		t.Errorf("from a server that published nothing: %+v", result)
	}
	w.put("b.toy", "deaf\n")
	w.put("c.toy", strings.Repeat("long\n", 100_000))
	w.wantError("code_lookup", at("definition", "c.toy", 1, "long"), sdk.CodeUnavailable, "within 500ms")

	w.put("b.toy", "")
	w.setTimeout(60)
	w.want("code_lookup", at("definition", "a.toy", 1, "x"), "a.toy:1: def x hang\n")
}

func TestAServerStartsOnFirstUseAndEndsWithItsSession(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "utf-8", map[string]string{"a.toy": "def x\n"})
	lookup := at("definition", "a.toy", 1, "x")
	plan, err := w.Plan("code_lookup", lookup)
	self, _ := os.Executable()
	want := fmt.Sprint([]sdk.Effect{sdk.Read(w.Workspace), sdk.Run(self, "scripted-server", "utf-8"), sdk.Read(w.path("a.toy"))})
	if err != nil || fmt.Sprint(plan.Effects) != want || !plan.Background {
		t.Errorf("got the plan %+v (%v), want %s", plan, err, want)
	}
	if findings := w.Diagnose(); len(findings) == 0 || findings[0].Detail != self || exists(w.path("server.pid")) {
		t.Errorf("planning and doctor, which found %+v, must start no server", findings)
	}
	w.want("code_lookup", lookup, "a.toy:1: def x\n")
	w.EndSession()
	if err := syscall.Kill(w.serverPID(), 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the server outlived its session: %v", err)
	}
}

func TestAServerThatIsMissingOrBroken(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "broken", map[string]string{"a.toy": "", "go.mod": "", "a.go": ""})
	w.Environment.Host = []string{"PATH=" + t.TempDir()}
	w.setTimeout(60)
	w.wantError("code_diagnostics", fields{"file_path": "a.toy"}, sdk.CodeUnavailable, "did not start: it exited with code 7\nno toolchain here")
	const install = "go install golang.org/x/tools/gopls@latest"
	w.wantError("code_diagnostics", fields{"file_path": "a.go"}, sdk.CodeUnavailable, install)
	if findings := w.Diagnose(); len(findings) != 2 || !findings[1].Note || !strings.Contains(findings[1].Fix, install) {
		t.Errorf("doctor found %+v", findings)
	}
}

func TestResultsFitTheirBudget(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "def x\n" + strings.Repeat("x BAD\n", 2000)})
	w.ResultBytes = 4096
	for tool, input := range map[string]fields{"code_lookup": at("references", "a.toy", 1, "x"), "code_diagnostics": {"file_path": "a.toy"}} {
		if got := w.Call(tool, input); len(got.Output) > 4096 || !strings.Contains(got.Text, "more are left out") {
			t.Errorf("%s gave %d bytes (%v)", tool, len(got.Output), got.Err)
		}
	}
	got := w.Call("code_rename", rename("a.toy", 1, "x", "y"))
	if got.Code() != sdk.CodeTooLarge || strings.Count(string(got.Stdout), "+y BAD\n") != 2000 {
		t.Errorf("the rename gave %v, and kept %d bytes for read_output", got.Err, len(got.Stdout))
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", nil)
	for part, server := range map[string]fields{
		"needs a command and extensions": {"command": []string{"clangd"}},
		"with one dot at its start":      {"command": []string{"clangd"}, "extensions": []string{"c"}},
	} {
		w.Settings = fields{"servers": fields{"c": server}}
		if err := w.Configure(); err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("for %v, got %v", server, err)
		}
	}
}

func TestTheProjectOfAFile(t *testing.T) {
	top := t.TempDir()
	w := workspace{&plugintest.Plugin{Options: plugintest.Options{Workspace: top}}, t}
	for _, name := range []string{"go.mod", "ws/api/go.mod", "ws/all/go.work", "ws/all/one/go.mod"} {
		w.put(name, "")
	}
	call := &sdk.Call{Session: sdk.Session{Workspace: w.path("ws")}}
	for dir, want := range map[string]string{"ws/api/cmd": "ws/api", "ws/all/one": "ws/all", "ws/loose": "ws", "ws": "ws", "elsewhere": "ws"} {
		if got := projectRoot(call, standardLanguages[0], w.path(dir)); got != w.path(want) {
			t.Errorf("%s belongs to %s, want %s", dir, got, want)
		}
	}
}

func TestManyChangesAtOnceStartTheServerAgain(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", map[string]string{"a.toy": "use x\n"})
	w.want("code_lookup", at("definition", "a.toy", 1, "x"), "The language server found nothing.\n")
	first := w.serverPID()
	for i := range client.MaxOpen {
		w.put(fmt.Sprint(i, ".toy"), "")
	}
	w.put("0.toy", "def x\n")
	w.want("code_lookup", at("definition", "a.toy", 1, "x"), "0.toy:1: def x\n")
	if w.serverPID() == first || syscall.Kill(first, 0) == nil {
		t.Error("the first server still runs")
	}
}

func TestTheServerUsedLongestAgoGivesWay(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "", nil)
	w.Settings.(fields)["servers"].(fields)["toy"].(fields)["root_files"] = []string{"a.toy"}
	w.setTimeout(60)
	var pids []int
	for i := range maxServers + 1 {
		file := fmt.Sprint(i, "/a.toy")
		w.put(file, "def x\n")
		w.want("code_lookup", at("definition", file, 1, "x"), file+":1: def x\n")
		pids = append(pids, w.serverPID())
	}
	testkit.AwaitEnd(t, pids[0])
	if err := syscall.Kill(pids[1], 0); err != nil {
		t.Errorf("the second server is gone too: %v", err)
	}
}
