//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func changedFiles(result testkit.Result) (paths []string) {
	list, _ := result.Fields["changed_files"].([]any)
	for _, path := range list {
		paths = append(paths, path.(string))
	}
	return paths
}

// runUnseen runs a script whose writes no plan can show.
func runUnseen(s *testkit.Scratch, m *testkit.MCP, script string) testkit.Result {
	return m.Exec("sh " + s.Put("../script.sh", script))
}

func TestCallsThatCannotWriteLeaveHistoryAlone(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put("f", "text\n")
	m := s.MCP()
	m.OK("read_file", testkit.Input{"file_path": "f"})
	for _, command := range []string{
		"true", "ls -l; cat f", "git status --short 2>/dev/null", "head -c 9 /dev/zero | tr '\\0' x", "cd . && timeout 5 grep -r text .",
	} {
		m.Exec(command)
		if _, err := os.Stat(filepath.Join(s.State, "history")); err == nil {
			t.Fatalf("%s used the history", command)
		}
	}
	s.Put("cat", "#!/bin/sh\nrm f\n")
	if got := changedFiles(m.Exec("./cat")); !slices.Equal(got, []string{"f"}) {
		t.Errorf("a program that is only named like a reader changed %q", got)
	}
}

func TestChangedFilesAreBounded(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	result := runUnseen(s, s.MCP(), "touch $(seq 150); mkfifo pipe")
	if len(changedFiles(result)) != 100 || result.Fields["changed_files_omitted"] != 51.0 {
		t.Errorf("the result is %v", result.Fields)
	}
	if !strings.Contains(result.Text(), "[not kept for undo: pipe: ") {
		t.Errorf("the text is %q", result.Text())
	}
}

func TestAWriteThatCannotBeKeptIsRefused(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put("f", "old\n")
	s.Put(filepath.Join(s.State, "history"), "a file where the folder belongs")
	m := s.MCP()
	result := m.Call("write_file", testkit.Input{"file_path": "f", "content": "new\n"})
	if result.Code() != "unavailable" || s.Get("f") != "old\n" {
		t.Errorf("a planned write gave %v", result.Fields)
	}
	if result := runUnseen(s, m, "true"); result.Fields["not_kept"] == nil {
		t.Errorf("a program gave %v", result.Fields)
	}
	s.Set(testkit.Setup{Extra: "history {\nenabled = false\n}"})
	result = m.OK("write_file", testkit.Input{"file_path": "f", "content": "new\n"})
	if changedFiles(result) != nil || slices.Contains(m.Tools(), "undo_call") {
		t.Errorf("with history off: %v, %q", result.Fields, m.Tools())
	}
}

func TestUndoCallIsJudgedAsItsWritesAndOnlyOfTheAgentsOwn(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{
		Policy: testkit.AllowAll + "deny \"locked\" {\nwrite = [\"locked\"]\n}",
		Extra:  fmt.Sprintf("agent \"other\" {\nworking_directory = %q\ncapabilities = [\"file_write\"]\n}", s.Work),
	})
	s.Put("f", "old\n")
	m := s.MCP("--agent", "builder")
	undo := func(m *testkit.MCP, of testkit.Result) testkit.Result {
		return m.Call("undo_call", testkit.Input{"call_id": of.Str("call_id")})
	}
	if result := undo(m, runUnseen(s, m, "echo x >locked")); result.Code() != "denied" {
		t.Errorf("a denied path gave %v", result.Fields)
	}
	s.Put("d/in", "kept\n")
	if result := undo(m, runUnseen(s, m, "rm -r d; ln -s ../home d")); result.IsError || s.Get("d/in") != "kept\n" || s.Get("../home/in") != "" {
		t.Errorf("a folder that became a link gave %v", result.Fields)
	}
	call := m.Exec(": >f")
	if result := undo(s.MCP("--agent", "other"), call); result.Code() != "not_found" {
		t.Errorf("another agent got %v", result.Fields)
	}
	undone := undo(m, call)
	if s.Get("f") != "old\n" || !slices.Equal(changedFiles(undone), []string{"f"}) {
		t.Errorf("the undo gave %v", undone.Fields)
	}
	s.Put("f", "mine\n")
	if result := undo(m, undone); result.Code() != "conflict" || s.Get("f") != "mine\n" {
		t.Errorf("after the user's change: %v", result.Fields)
	}
}

func TestAnAgentUndoesTheLastChangeOfItsSession(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m, last := s.MCP(), testkit.Input{"call_id": "last"}
	m.Exec("echo 1 >f")
	m.Exec("echo 2 >f")
	m.Exec("cat f")
	s.MCP().Exec("echo theirs >g")
	for _, want := range []string{"1\n", ""} {
		m.OK("undo_call", last)
		if got := s.Get("f"); got != want {
			t.Errorf("f holds %q, want %q", got, want)
		}
	}
	wantFailure(t, m.Call("undo_call", last), "not_found", "this session")
	if s.Get("g") != "theirs\n" {
		t.Error("another session's call was undone")
	}
}

func TestWhatATerminalChangesIsUndone(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"terminal"}})
	s.Put("f", "old\n")
	before := testkit.ReadTree(t, s.Work)
	m := s.MCP()
	id := m.OK("terminal_start", testkit.Input{"command": "echo 1 >started; sh"}).Str("terminal_id")
	typed := m.OK("terminal_write", testkit.Input{"terminal_id": id, "input": "echo new >f\n"})
	testkit.Eventually(t, "the terminal's write", func() bool { return s.Get("f") == "new\n" })
	if listing := s.OK("changes", "--call", typed.Str("call_id")); !strings.Contains(listing, "modified: f") {
		t.Errorf("while it runs, the changes are %q", listing)
	}
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	s.OK("undo", "--session", "last")
	before.Expect(t, s.Work)
}

func TestWhatACommandWritesAfterItsPluginWasKilledIsUndone(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	before := testkit.ReadTree(t, s.Work)
	m := s.MCP()
	script := s.Put("../script.sh", "trap 'sleep 0.2; echo x >late; exit' TERM; echo x >ready; sleep 600 & wait")
	m.Start("local_exec", testkit.Input{"command": "sh " + script})
	testkit.Eventually(t, "the command's start", func() bool { return s.Get("ready") == "x\n" })
	if err := syscall.Kill(testkit.PluginPID(m.Process.Pid, "shell"), syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "the command's last write", func() bool { return s.Get("late") == "x\n" })
	s.OK("undo", "last")
	before.Expect(t, s.Work)
}

func TestWhatACommandDidBeforeItsHostWasKilledIsUndone(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put("f", "old\n")
	before := testkit.ReadTree(t, s.Work)
	m := s.MCP()
	m.Start("local_exec", testkit.Input{"command": "sh " + s.Put("../script.sh", "rm f; echo x >new; exec sleep 600")})
	testkit.Eventually(t, "the command's write", func() bool { return s.Get("new") == "x\n" })
	if err := m.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	s.OK("undo", "last")
	before.Expect(t, s.Work)
}
