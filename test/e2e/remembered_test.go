//go:build linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestApprovedTypingCoversNoOtherInput(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"terminal"}, Policy: `allow "cat" { run = ["cat"] }`})
	host := s.MCP()
	start := func() string { return host.OK("terminal_start", testkit.Input{"command": "cat"}).Str("terminal_id") }
	first, second := start(), start()
	for _, c := range [][2]string{{first, "y\n"}, {first, "n\n"}, {second, "y\n"}} {
		input := testkit.Input{"terminal_id": c[0], "input": c[1]}
		for _, scope := range []string{"once", "session"} {
			result := host.Call("terminal_write", input)
			if result.Code() != "approval_required" {
				t.Fatalf("%q gave %s", c, result.Text())
			}
			s.OK("approvals", "approve", result.RequestID(), "--scope", scope)
			host.OK("terminal_write", input)
		}
		host.OK("terminal_write", input)
	}
	if suggested := s.OK("policy", "suggest", "--min", "1"); strings.Contains(suggested, "tool = ") || !strings.Contains(suggested, "more than was approved") {
		t.Errorf("the suggestion is\n%s", suggested)
	}
}

func TestARememberedRelativeProgramIsOneFile(t *testing.T) {
	for name, flags := range map[string][]string{"exact": nil, "widened": {"--widen"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			s.Set(testkit.Setup{Policy: `allow "a" { run = ["cat *"] }`})
			for _, script := range []string{"setup.sh", "sub/setup.sh"} {
				if err := os.Chmod(s.Put(script, "#!/bin/sh\n"), 0o755); err != nil {
					t.Fatal(err)
				}
			}
			s.Put("empty/.keep", "")
			host := s.MCP()
			s.OK(append([]string{"approvals", "approve", expectRequest(t, host, "./setup.sh all"), "--scope", "always"}, flags...)...)
			host.Exec("./setup.sh all")
			host.Exec("cd sub && cd .. && ./setup.sh all | cat")
			expectRequest(t, host, "cd sub && ./setup.sh all")
			expectRequest(t, host, "./setup.sh all; env -C sub ./setup.sh all")
			expectRequest(t, host, "cat ./setup.sh; cd empty && ./setup.sh all")
			if result := host.Call("local_exec", testkit.Input{"command": "./setup.sh all", "directory": "sub"}); result.Code() != "approval_required" {
				t.Errorf("in another directory, got %s", result.Text())
			}
		})
	}
}
