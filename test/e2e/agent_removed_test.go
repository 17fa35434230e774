//go:build unix

package e2e

import (
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestRemovingTheLastAgentGrantsNothing(t *testing.T) {
	for name, remove := range map[string]func(*testkit.Scratch){
		"by command":   func(s *testkit.Scratch) { s.OK("agent", "delete", "default") },
		"in an editor": func(s *testkit.Scratch) { s.Configure("# no agent is left\n") },
	} {
		t.Run(name, func(t *testing.T) {
			s := testkit.New(t)
			read := testkit.Input{"file_path": s.Put("notes", "private")}
			s.Configure(`agent "default" { capabilities = ["search"] }`)
			host := s.MCP("--workspace", s.Path("."))
			remove(s)
			for range 2 {
				if code := host.Call("read_file", read).Code(); code != "not_granted" {
					t.Errorf("the open session's read gave %q, want not_granted", code)
				}
			}
			s.Configure(`agent "default" { capabilities = ["file_read"] }`)
			host.OK("read_file", read)
		})
	}
}
