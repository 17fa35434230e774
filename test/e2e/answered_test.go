//go:build linux

package e2e

import (
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAnAnsweredCallIsRecordedAsAskedWhateverTheScope(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	m := s.StartMCP(s.Command("mcp"))
	m.Initialize("2025-11-25", testkit.Input{"elicitation": testkit.Input{}})
	for _, scope := range []string{"once", "session", "always"} {
		id := m.Start("local_exec", testkit.Input{"command": "touch " + scope})
		form := m.Await("elicitation/create")
		m.Send(testkit.Input{"jsonrpc": "2.0", "id": form.ID, "result": testkit.Input{"action": "accept", "content": testkit.Input{"scope": scope}}})
		var row struct{ State, Decision, Approver string }
		s.JSON(&row, "records", "show", m.Finish(id).Str("call_id"))
		if row.State != "finished" || row.Decision != "ask" || row.Approver == "" {
			t.Errorf("%s: got %+v", scope, row)
		}
	}
}
