//go:build linux

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
)

func needSandbox(t testing.TB) {
	t.Helper()
	if abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno != 0 || abi < 3 {
		t.Skip("the sandbox needs Linux 6.2 with Landlock")
	}
}

func TestTheSandboxGuardsErrandItself(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := testkit.New(t)
	s.Put(s.Home+"/.ssh/key", "secret")
	s.Set(testkit.Setup{Extra: "sandbox {\nenabled = true\nhidden = [\"~/.ssh\"]\n}"})
	m := s.MCP()
	// A script does what the policy cannot see.
	for _, script := range []string{
		"cat ~/.ssh/key", "ls " + s.State, "echo >>" + s.Config, "chmod 0 " + s.Config,
		"chmod u+x " + filepath.Join(testkit.BinDir(t), "errand-plugin-terminal"), fmt.Sprint("kill -0 ", m.Process.Pid), "kill -0 $PPID",
	} {
		s.Put("script", "#!/bin/bash\n"+script)
		if result := m.Exec("exec ./script"); strings.HasPrefix(result.Text(), "Exit code 0") || !strings.Contains(result.Text(), "The sandbox may have caused this") {
			t.Errorf("%s gave %s", script, result.Text())
		}
	}
	if row := s.OK("records", "show", m.Exec("true").Str("call_id")); !strings.Contains(row, "Landlock ABI") {
		t.Errorf("the record does not say what was enforced:\n%s", row)
	}

	s.Set(testkit.Setup{Extra: fmt.Sprintf("sandbox {\nenabled = true\nhidden = [%q]\n}", s.Root)})
	if outcome := s.Run("exec", "echo ran"); outcome.Code != 126 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, "inside ") {
		t.Errorf("with the workspace hidden: %+v", outcome)
	}
}

func TestSandboxedCommandsNeedNotAskButLeavingDoes(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := testkit.New(t)
	s.Put("script", "#!/bin/sh\necho x >~/out")
	s.Set(testkit.Setup{Policy: "sandboxed = \"allow\"\nask \"push\" {\nrun = [\"git push *\"]\n}", Extra: "sandbox {\nenabled = true\n}"})
	m := s.MCP()
	m.Exec(`eval ./script`)
	if result := m.Call("local_exec", testkit.Input{"command": "git push"}); result.Code() != "approval_required" {
		t.Errorf("an ask rule gave %s", result.Text())
	}
	leave := testkit.Input{"command": "./script", "unsandboxed": true, "justification": "it writes in the home folder"}
	asked := m.Call("local_exec", leave)
	if asked.Code() != "approval_required" || s.Get(s.Home+"/out") != "" {
		t.Fatalf("got %s, and the file holds %q", asked.Text(), s.Get(s.Home+"/out"))
	}
	s.OK("approvals", "approve", asked.RequestID())
	if result := m.OK("local_exec", leave); s.Get(s.Home+"/out") != "x\n" || !strings.HasPrefix(result.Str("sandbox"), "none") {
		t.Errorf("once approved: %s", result.Text())
	}
}
