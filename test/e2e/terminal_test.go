//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAServerInATerminalLastsAsLongAsItsSession(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"local_execution", "terminal"}})
	server := testkit.BuildPlugin(t, "devserver", "./test/e2e/devserver") + "/errand-plugin-devserver"
	m := s.MCP()
	id := m.OK("terminal_start", testkit.Input{"command": "'" + server + "' & echo $! >pid; wait"}).Str("terminal_id")
	output := m.OK("terminal_read", testkit.Input{"terminal_id": id, "until": `ready on \S+\n`, "wait_seconds": 30}).Str("output")
	address := strings.TrimSpace(strings.TrimPrefix(output, "ready on "))

	fetch := "exec 5<>/dev/tcp/" + strings.Replace(address, ":", "/", 1) + `; printf 'GET / HTTP/1.0\r\n\r\n' >&5; cat <&5`
	for range 2 {
		if reply := m.Exec(fetch); !strings.HasSuffix(reply.Str("stdout"), "\r\n\r\nserved") {
			t.Fatalf("after %q, the fetch gave %s", output, reply.Text())
		}
	}
	pid := s.PIDIn("pid")
	if err := m.Close(); err != nil || testkit.Alive(pid) {
		t.Fatalf("the host ended with %v, and the server is alive: %v", err, testkit.Alive(pid))
	}
}

func TestTerminalsAreGrantedAndJudgedApart(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	start := func(command string) testkit.Result {
		return m.Call("terminal_start", testkit.Input{"command": command})
	}
	want := func(result testkit.Result, code string) {
		t.Helper()
		if result.Code() != code {
			t.Errorf("want %q, got %s", code, result.Text())
		}
	}
	want(start("cat"), "not_granted")
	s.Set(testkit.Setup{Capabilities: []string{"terminal"}, Execution: "enabled = false"})
	want(start("cat"), "disabled")

	s.Set(testkit.Setup{Capabilities: []string{"terminal"}, Policy: "allow \"cat\" {\nrun = [\"cat *\"]\n}\ndeny \"env\" {\nread = [\"**/.env\"]\n}"})
	want(start("cat .env"), "denied")
	want(start("python3"), "approval_required")
	own := testkit.Input{"terminal_id": start("cat").Str("terminal_id")}
	want(m.Call("terminal_write", testkit.Input{"terminal_id": own["terminal_id"], "input": "typed\n"}), "approval_required")
	want(m.Call("terminal_list", testkit.Input{}), "")
	want(m.Call("terminal_stop", own), "")
	if read := m.OK("terminal_read", own); read.Str("output") != "" {
		t.Errorf("input that nobody approved was typed: %s", read.Text())
	}
}
