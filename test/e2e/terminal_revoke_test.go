//go:build linux

package e2e

import (
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTerminalsEndWhenTheAgentLosesThem(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	granted := testkit.Setup{Capabilities: []string{"terminal", "file_read"}}
	s.Set(granted)
	m := s.MCP()
	for name, revoked := range map[string]testkit.Setup{
		"switched-off": {Capabilities: granted.Capabilities, Execution: "enabled = false"},
		"taken-away":   {Capabilities: []string{"file_read"}},
	} {
		s.Set(granted)
		m.OK("terminal_start", testkit.Input{"command": "echo $$ >" + name + "; exec cat"})
		pid := s.PIDIn(name)

		s.Set(testkit.Setup{Capabilities: []string{"terminal"}})
		m.OK("terminal_list", testkit.Input{})
		if !testkit.Alive(pid) {
			t.Fatalf("%s: a change that left the agent its terminals ended one", name)
		}
		s.Set(revoked)
		testkit.AwaitEnd(t, pid)
	}
}

func TestCtrlCNeedsNoApproval(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"terminal"}, Policy: `allow "cat" { run = ["cat", "echo *"] }`})
	m := s.MCP()
	id := m.OK("terminal_start", testkit.Input{"command": "echo ready; cat"}).Str("terminal_id")
	m.OK("terminal_read", testkit.Input{"terminal_id": id, "until": "ready", "wait_seconds": 50})
	m.OK("terminal_write", testkit.Input{"terminal_id": id, "input": "\x03"})
	if read := m.OK("terminal_read", testkit.Input{"terminal_id": id, "until_exit": true}); read.Str("signal") != "SIGINT" {
		t.Errorf("after Ctrl-C: %s", read.Text())
	}
}
