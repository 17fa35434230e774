//go:build linux

package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// Nothing is left, not even what ignores TERM in a session of its own, whichever
// of errand's processes is killed and however the command was started.
func TestNothingSurvivesSIGKILL(t *testing.T) {
	t.Parallel()
	const command = "trap '' TERM HUP; (setsid sleep 600 & echo $! >stubborn); echo x >>runs; echo $PPID >supervisor; sleep 600"
	for _, c := range []struct {
		tool, plugin, victim string
		sandboxed            bool
	}{
		{"local_exec", "shell", "host", false}, {"local_exec", "shell", "plugin", false}, {"local_exec", "shell", "supervisor", false},
		{"local_exec", "shell", "host", true}, {"local_exec", "shell", "plugin", true}, {"local_exec", "shell", "supervisor", true},
		{"terminal_start", "terminal", "host", false}, {"terminal_start", "terminal", "plugin", false}, {"terminal_start", "terminal", "supervisor", true},
	} {
		t.Run(c.tool+"/"+c.victim, func(t *testing.T) {
			t.Parallel()
			s, temp := testkit.New(t), t.TempDir()
			setup := testkit.Setup{Capabilities: []string{"local_execution", "terminal"}, Environment: "login_shell = false\nset = { TMPDIR = \"" + temp + "\" }"}
			if c.sandboxed {
				needSandbox(t)
				setup.Extra = "sandbox {\nenabled = true\n}"
			}
			s.Set(setup)
			m := s.MCP()
			call := m.Start(c.tool, testkit.Input{"command": command})
			supervisor := s.PIDIn("supervisor")
			doomed := append(testkit.Descendants(supervisor), supervisor, s.PIDIn("stubborn"))
			victim := map[string]int{"host": m.Process.Pid, "plugin": testkit.PluginPID(m.Process.Pid, c.plugin), "supervisor": supervisor}[c.victim]
			if c.victim == "host" {
				doomed = append(doomed, testkit.Descendants(victim)...)
			}
			if victim == 0 || syscall.Kill(victim, syscall.SIGKILL) != nil {
				t.Fatalf("cannot kill the %s", c.victim)
			}
			testkit.AwaitEnd(t, doomed...)
			if c.victim != "host" {
				m.Finish(call)
				testkit.Eventually(t, "commands run again", func() bool {
					return m.Call("local_exec", testkit.Input{"command": "cat runs"}).Str("stdout") == "x\n"
				})
				// The sandbox's temporary folder lasts as long as the session.
				if err := m.Process.Kill(); err != nil {
					t.Fatal(err)
				}
			}
			testkit.Eventually(t, "the temporary folder is removed", func() bool {
				left, _ := filepath.Glob(temp + "/*")
				return len(left) == 0
			})
		})
	}
}

// The first command waits for a supervisor to start.
func TestASupervisorSkipsThePluginsInitialization(t *testing.T) {
	t.Parallel()
	cmd := &exec.Cmd{Path: filepath.Join(testkit.BinDir(t), "errand-plugin-shell"), Args: []string{"errand-supervisor"}, Env: []string{"GODEBUG=inittrace=1"}}
	trace, err := cmd.CombinedOutput()
	if err != nil || !strings.Contains(string(trace), "init os ") || strings.Contains(string(trace), "descriptorpb") {
		t.Errorf("%v:\n%s", err, trace)
	}
}
