//go:build unix

package e2e

import (
	"bufio"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// askingScratch is a machine whose policy asks about every program and write.
func askingScratch(t *testing.T, extra string) *testkit.Scratch {
	t.Helper()
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`, Extra: extra})
	return s
}

// expectRequest makes a call that must be left in the queue, and returns its id.
func expectRequest(t *testing.T, host *testkit.MCP, command string) string {
	t.Helper()
	result := host.Call("local_exec", testkit.Input{"command": command})
	if result.Code() != "approval_required" || result.RequestID() == "" {
		t.Fatalf("%s gave %v", command, result.Fields)
	}
	return result.RequestID()
}

// awaitApprovals waits until `errand approvals list` or `grants` has n rows.
func awaitApprovals(t *testing.T, s *testkit.Scratch, list string, n int) (rows []struct{ ID string }) {
	t.Helper()
	testkit.Eventually(t, "approvals "+list+" has the expected length", func() bool {
		s.JSON(&rows, "approvals", list)
		return len(rows) == n
	})
	return rows
}

// attachApprover starts `errand approvals watch` with no terminal.
func attachApprover(t *testing.T, s *testkit.Scratch) *os.Process {
	t.Helper()
	cmd := s.Command("approvals", "watch", "--json")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "[]\n" {
		t.Fatalf("watch printed %q, %v", line, err)
	}
	return cmd.Process
}

func TestAnApprovedCallRunsOnceOnAnyHost(t *testing.T) {
	s := askingScratch(t, "")
	first, second := s.MCP(), s.MCP()
	s.OK("approvals", "approve", expectRequest(t, first, "echo x >>runs"))
	expectRequest(t, first, "echo y >>runs")
	second.Exec("echo x >>runs")
	expectRequest(t, first, "echo x >>runs")
	if got := s.Get("runs"); got != "x\n" {
		t.Errorf("runs holds %q", got)
	}
}

func TestAnApprovalFollowsNeitherASwappedLinkNorAnOldPolicy(t *testing.T) {
	s := askingScratch(t, "")
	attachApprover(t, s)
	host := s.MCP()
	link := func(target string) {
		_ = os.Remove(s.Path("link"))
		if err := os.Symlink(target, s.Path("link")); err != nil {
			t.Fatal(err)
		}
	}
	link("shown")
	call := host.Start("local_exec", testkit.Input{"command": "echo x >link"})
	id := awaitApprovals(t, s, "list", 1)[0].ID
	link("swapped")
	s.OK("approvals", "approve", id)

	id = awaitApprovals(t, s, "list", 1)[0].ID
	if shown := s.OK("approvals", "show", id); !strings.Contains(shown, "swapped") {
		t.Errorf("the second request is\n%s", shown)
	}
	s.Set(testkit.Setup{Policy: `default = "deny"`})
	s.OK("approvals", "approve", id)
	if result := host.Finish(call); result.Code() != "denied" || s.Get("shown")+s.Get("swapped") != "" {
		t.Errorf("the call gave %v", result.Fields)
	}
}

func TestAWaitingCallHearsItsDenial(t *testing.T) {
	s := askingScratch(t, "")
	attachApprover(t, s)
	host := s.MCP()
	call := host.Start("write_file", testkit.Input{"file_path": "a.txt", "content": "new\n"})
	id := awaitApprovals(t, s, "list", 1)[0].ID
	if shown := s.OK("approvals", "list"); !strings.Contains(shown, "│ +new") {
		t.Errorf("the list shows no diff:\n%s", shown)
	}
	s.OK("approvals", "deny", id, "--note", "call it b.txt")
	if result := host.Finish(call); result.Code() != "denied" || !strings.Contains(result.Message(), "call it b.txt") {
		t.Errorf("the call gave %v", result.Fields)
	}
}

func TestARequestGoesWithItsCall(t *testing.T) {
	s := askingScratch(t, "")
	attachApprover(t, s)
	host := s.MCP()
	for _, end := range []func(int){host.Cancel, func(int) { _ = host.Process.Kill() }} {
		call := host.Start("local_exec", testkit.Input{"command": "touch ran"})
		id := awaitApprovals(t, s, "list", 1)[0].ID
		end(call)
		awaitApprovals(t, s, "list", 0)
		if late := s.Run("approvals", "approve", id); late.Code == 0 {
			t.Errorf("a late answer gave %+v", late)
		}
	}
}

func TestACallStopsWaiting(t *testing.T) {
	for name, test := range map[string]struct {
		signal syscall.Signal
		wait   string
	}{
		"when the approver is killed": {syscall.SIGKILL, "3600"},
		"when the approver is frozen": {syscall.SIGSTOP, "3600"},
		"after wait_seconds":          {0, "1"},
	} {
		t.Run(name, func(t *testing.T) {
			s := askingScratch(t, "approvals {\nwait_seconds = "+test.wait+"\n}")
			approver, host := attachApprover(t, s), s.MCP()
			call := host.Start("local_exec", testkit.Input{"command": "uname"})
			id := awaitApprovals(t, s, "list", 1)[0].ID
			if err := approver.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			if result := host.Finish(call); result.RequestID() != id {
				t.Fatalf("the call gave %v", result.Fields)
			}
			s.OK("approvals", "approve", id)
			host.Exec("uname")
		})
	}
}

func TestASessionApprovalStaysInItsSession(t *testing.T) {
	s := askingScratch(t, "")
	host, other := s.MCP(), s.MCP()
	s.OK("approvals", "approve", expectRequest(t, host, "uname"), "--scope", "session")
	host.Exec("uname")
	host.Exec("uname")
	expectRequest(t, other, "uname")
	if err := host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	awaitApprovals(t, s, "grants", 0)
	expectRequest(t, other, "uname")
}

func TestACommandCannotReachTheApprovals(t *testing.T) {
	s := askingScratch(t, "")
	s.Set(testkit.Setup{Policy: testkit.AllowAll + "ask \"gated\" {\nrun = [\"uname *\"]\n}"})
	host := s.MCP()
	s.OK("approvals", "approve", expectRequest(t, host, "uname -a"), "--scope", "always")
	for _, args := range []string{
		"approve " + expectRequest(t, host, "uname"),
		"revoke " + awaitApprovals(t, s, "grants", 1)[0].ID,
		"watch", "list", "grants",
	} {
		s.Put("go.sh", "#!/bin/sh\nERRAND_STATE_DIR='"+s.State+"' exec '"+testkit.BinDir(t)+"/errand' approvals "+args+"\n")
		if result := host.Exec("./go.sh"); result.Fields["exit_code"] == 0.0 || !strings.Contains(result.Str("stderr"), "refusing to") {
			t.Errorf("%s gave %v", args, result.Fields)
		}
	}
	expectRequest(t, host, "uname")
	host.Exec("uname -a")
}

func TestWithoutTheApprovalsPluginNothingThatAsksRuns(t *testing.T) {
	s := askingScratch(t, "plugin \"approvals\" {\nenabled = false\n}")
	host := s.MCP()
	if result := host.Call("local_exec", testkit.Input{"command": "echo x >ran"}); result.Code() != "unavailable" || s.Get("ran") != "" {
		t.Errorf("the call gave %v", result.Fields)
	}
	host.Exec("true")
}
