//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/errand/errand/internal/testkit"
)

// approverTerminal is errand on a terminal of its own.
type approverTerminal struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	unread   string
}

func onApproverTerminal(t *testing.T, s *testkit.Scratch, args ...string) *approverTerminal {
	t.Helper()
	cmd := s.Command(args...)
	keyboard, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	// Killing errand ends a read that would wait for ever.
	overdue := time.AfterFunc(testkit.Timeout, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		overdue.Stop()
		_ = cmd.Process.Kill()
		keyboard.Close()
		_ = cmd.Wait()
	})
	return &approverTerminal{t: t, cmd: cmd, keyboard: keyboard}
}

// on waits for text to appear, and types keys.
func (a *approverTerminal) on(text, keys string) *approverTerminal {
	a.t.Helper()
	buffer := make([]byte, 4096)
	for !strings.Contains(a.unread, text) {
		n, err := a.keyboard.Read(buffer)
		a.unread += string(buffer[:n])
		if err != nil {
			a.t.Fatalf("%q never appeared in %q", text, a.unread)
		}
	}
	_, a.unread, _ = strings.Cut(a.unread, text)
	if keys != "" {
		if _, err := a.keyboard.WriteString(keys); err != nil {
			a.t.Fatal(err)
		}
	}
	return a
}

func (a *approverTerminal) exits(code int) {
	a.t.Helper()
	err := a.cmd.Wait()
	if a.cmd.ProcessState.ExitCode() != code {
		a.t.Errorf("errand %v ended with %v, want %d", a.cmd.Args[1:], err, code)
	}
}

func TestThePromptOfExecAnswersOrGivesWay(t *testing.T) {
	s := askingScratch(t, "")
	run := func() *approverTerminal { return onApproverTerminal(t, s, "exec", "echo x >>runs; echo $((6*7))") }
	run().on("always", "y").on("42\r\n", "").exits(0)
	run().on("always", "n").on("denied", "").exits(126)
	run().on("always", "\x03").exits(130)
	awaitApprovals(t, s, "list", 0)

	overtaken := run().on("always", "")
	s.OK("approvals", "approve", awaitApprovals(t, s, "list", 1)[0].ID)
	overtaken.on("42\r\n", "").exits(0) // the terminal adds \r only once it is restored
	if got := s.Get("runs"); got != "x\nx\n" {
		t.Errorf("runs holds %q", got)
	}
}

func TestWatchAnswersAnotherHostsCall(t *testing.T) {
	s := askingScratch(t, "")
	watch, host := onApproverTerminal(t, s, "approvals", "watch").on("Waiting for requests", ""), s.MCP()
	call := host.Start("write_file", testkit.Input{"file_path": "a.txt", "content": "new\n"})
	watch.on("+new", "").on("skip", "y")
	if result := host.Finish(call); result.IsError || s.Get("a.txt") != "new\n" {
		t.Errorf("the call gave %v", result.Fields)
	}
	watch.on("Waiting for requests", "q").exits(0)
	expectRequest(t, host, "uname")
}

func TestApproveConfirmsWhatItRemembers(t *testing.T) {
	s := askingScratch(t, "")
	args := []string{"approvals", "approve", expectRequest(t, s.MCP(), "uname"), "--scope", "always"}
	onApproverTerminal(t, s, args...).on("run uname", "").on("leave it waiting", "n").exits(1)
	awaitApprovals(t, s, "grants", 0)
	onApproverTerminal(t, s, args...).on("leave it waiting", "y").exits(0)
	awaitApprovals(t, s, "grants", 1)
}
