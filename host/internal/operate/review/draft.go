package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/operate/rehearse"
)

// Report is what was found in a draft.
type Report struct {
	// Diagnostics hold an error, at its block, for each policy test that failed.
	Diagnostics hcl.Diagnostics
	Tests       []rehearse.TestResult
}

// Draft validates the configuration of a host that was opened on a draft, and
// then runs its policy's tests. It fails only if ctx ends.
func Draft(ctx context.Context, host *app.Host, opts app.SessionOptions) (Report, error) {
	report := Report{Diagnostics: Validate(ctx, host)}
	if report.Diagnostics.HasErrors() {
		return report, ctx.Err()
	}
	report.Tests = rehearse.Tests(ctx, host, opts)
	for i, result := range report.Tests {
		if result.Passed {
			continue
		}
		detail := fmt.Sprintf("The test %q could not be judged: %s", result.Name, result.Error)
		if result.Error == "" {
			detail = fmt.Sprintf("The test %q expects %s, but the decision is %s.\n%s",
				result.Name, result.Expect, result.Decision, strings.TrimSuffix(rehearse.Explain(result.Effects, "  "), "\n"))
		}
		report.Diagnostics = append(report.Diagnostics, &hcl.Diagnostic{
			Severity: hcl.DiagError, Summary: "Policy test failed", Detail: detail, Subject: &host.Config().Policy.Tests[i].Range,
		})
	}
	return report, ctx.Err()
}

// Check refuses a draft for any error in its report, a failing test included.
func Check(ctx context.Context, opts app.Options, draft *config.Config, session app.SessionOptions) (Report, error) {
	host, err := Open(opts, draft)
	if err != nil {
		return Report{}, err
	}
	defer host.Close()
	report, err := Draft(ctx, host, session)
	if err != nil {
		return report, err
	}
	return report, draft.Refuse(report.Diagnostics)
}
