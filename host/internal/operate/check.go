// Package operate is what an operator does, once for all front ends: check a
// call, validate and edit the configuration, run the policy's tests, replay the
// record under a draft and suggest rules. A front end only reads the request and
// shows the outcome. Calls are judged through the gate, as live ones are, and none runs.
package operate

import (
	"context"
	"encoding/json"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/policy"
)

// CheckResult is how a call would be decided.
type CheckResult struct {
	// Verdict is the policy's, with remembered approvals taken into account.
	Verdict policy.Verdict
	// NotOffered is why the call would be refused before the policy saw it, or nil.
	NotOffered error
}

// Check plans and judges a call, and neither runs nor records it. It judges a
// tool that is not on offer too, so that a policy can be tried while commands are
// off. If the call cannot be planned, it returns the error and still sets NotOffered.
func Check(ctx context.Context, session *app.Session, tool string, input json.RawMessage) (CheckResult, error) {
	verdict, err := session.Check(ctx, tool, input)
	return CheckResult{Verdict: verdict, NotOffered: session.Offered(ctx, tool)}, err
}
