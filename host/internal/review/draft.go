package review

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/gate"
)

// Report is what was found in a draft.
type Report struct {
	// Diagnostics hold an error, at its block, for each policy test that failed.
	Diagnostics hcl.Diagnostics
	// Tests counts the policy tests that were run.
	Tests int
}

// Draft validates the configuration of a host that was opened on a draft.
func Draft(ctx context.Context, host *gate.Host, _ gate.SessionOptions) (Report, error) {
	return Report{Diagnostics: Validate(ctx, host)}, ctx.Err()
}
