//go:build unix

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestRunningHostObeysEachEdit(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = false", Capabilities: []string{"file_read"}})
	host := s.MCP()
	host.Tools()
	for _, step := range []struct{ command, code string }{
		{"config set execution.enabled true", "not_granted"},
		{"agent update builder --add-builtin-tool local_execution", ""},
		{"config set policy.default deny", "denied"},
		{"config set policy.default allow", ""},
		{"config set execution.enabled false", "disabled"},
	} {
		s.OK(strings.Fields(step.command)...)
		if got := host.Call("local_exec", testkit.Input{"command": "uname"}); got.Code() != step.code {
			t.Fatalf("after `errand %s`, want the code %q, got %s", step.command, step.code, got.Text())
		}
	}
}

func TestIdleClientHearsOfAnEdit(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	host := s.MCP()
	host.Tools()
	s.OK("config", "set", "execution.enabled", "false")
	host.Await("notifications/tools/list_changed")
}

func TestRunningHostOutlivesABadFile(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	host := s.MCP()
	for _, text := range []string{"execution {", ""} {
		if err := os.WriteFile(s.Config, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := host.Exec("echo still").Str("stdout"); got != "still\n" {
			t.Errorf("with the file %q, the command printed %q", text, got)
		}
	}
	if !strings.Contains(host.Log(), "the last good configuration stays in force") {
		t.Errorf("no warning in the log:\n%s", host.Log())
	}
}
