//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestPolicySuggestTakesNoLaterRefusalForADenial(t *testing.T) {
	s := askingScratch(t, "")
	attachApprover(t, s)
	host := s.MCP()
	for _, execution := range []string{"enabled = false", "enabled = true", "enabled = true"} {
		call := host.Start("local_exec", testkit.Input{"command": "uname -s"})
		id := awaitApprovals(t, s, "list", 1)[0].ID
		s.Set(testkit.Setup{Policy: `default = "ask"`, Execution: execution})
		s.OK("approvals", "approve", id)
		host.Finish(call)
		s.Set(testkit.Setup{Policy: `default = "ask"`})
	}
	if suggested := s.OK("policy", "suggest"); !strings.Contains(suggested, `"uname -s"`) {
		t.Errorf("the suggestion is\n%s", suggested)
	}
}
