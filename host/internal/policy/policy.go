// Package policy judges what a call would do against the operator's rules.
//
// [Decode] reads the policy block of a configuration, [Policy.For] binds it to
// one agent in one workspace, and the resulting [Judge] turns a plugin's plan
// into a [Verdict]. The same judge serves live calls and rehearsals.
package policy

import (
	"encoding/json"

	"github.com/hashicorp/hcl/v2"
)

// Policy is a decoded policy block. It never changes.
type Policy struct {
	// Default, OutsideWorkspace and Unanalyzed decide where no rule does.
	Default, OutsideWorkspace, Unanalyzed Decision
	// Sandboxed, when set, replaces Default and Unanalyzed for sandboxed calls.
	Sandboxed Decision
	// Tests are the test blocks, in the file's order.
	Tests []Test
}

// Test is a call and the decision that the operator expects for it.
type Test struct {
	Name string
	// Agent is empty for the agent that the tests are run as.
	Agent  string
	Tool   string
	Input  json.RawMessage
	Expect Decision
	Range  hcl.Range
}
