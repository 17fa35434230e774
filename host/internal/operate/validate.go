package operate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy/lint"
)

// OpenDraft opens a host on a fixed configuration, which need not be in force. A
// plugin that refuses its settings is unavailable there. The caller closes the host.
func OpenDraft(opts app.Options, draft *config.Config) (*app.Host, error) {
	opts.Config, opts.ToValidate = draft, true
	return app.Open(opts)
}

// Validate returns all that is wrong or doubtful in a host's configuration, with
// the project files of the workspace that opts choose.
func Validate(ctx context.Context, host *app.Host, opts app.SessionOptions) hcl.Diagnostics {
	c, problem := InWorkspace(host.Config(), host.StateDir(), opts)
	return slices.Concat(projectDiagnostics(c, problem), Warnings(c), lint.Policy(c), host.Validate(ctx))
}

// MissingDirectory is the summary of an [AgentWarning].
const MissingDirectory = "Missing working directory"

// Warnings returns what is doubtful in the settings outside the policy, and
// starts no plugin.
func Warnings(c *config.Config) hcl.Diagnostics {
	diags := slices.Clone(c.Warnings)
	for _, agent := range c.Agents {
		if warning := AgentWarning(agent); warning != nil {
			diags = append(diags, warning)
		}
	}
	return diags
}

// AgentWarning returns nil unless the agent's working directory is missing. That
// is no error, since it may be yet to be cloned or mounted.
func AgentWarning(agent config.Agent) *hcl.Diagnostic {
	if agent.WorkingDirectory == "" {
		return nil
	}
	if info, err := os.Stat(agent.WorkingDirectory); err == nil && info.IsDir() {
		return nil
	}
	return &hcl.Diagnostic{
		Severity: hcl.DiagWarning, Summary: MissingDirectory, Subject: &agent.Range,
		Detail: fmt.Sprintf("There is no folder %s, so the agent %q cannot work there.", agent.WorkingDirectory, agent.Name),
	}
}

// Report is the outcome of [Verify].
type Report struct {
	// Diagnostics hold an error, at its block, for each policy test that failed.
	Diagnostics hcl.Diagnostics
	Tests       []TestResult
}

// Verify validates the configuration of a host, and then runs its policy's tests.
// It fails only if ctx ends, or a project's file breaks meanwhile.
func Verify(ctx context.Context, host *app.Host, opts app.SessionOptions) (Report, error) {
	report := Report{Diagnostics: Validate(ctx, host, opts)}
	if report.Diagnostics.HasErrors() {
		return report, ctx.Err()
	}
	var err error
	report.Tests, err = RunTests(ctx, host, opts)
	if err != nil {
		return report, err
	}
	for _, result := range report.Tests {
		if result.Passed {
			continue
		}
		detail := fmt.Sprintf("The test %q could not be judged: %s", result.Name, result.Error)
		if result.Error == "" {
			detail = fmt.Sprintf("The test %q expects %s, but the decision is %s.\n%s",
				result.Name, result.Expect, result.Decision, strings.TrimSuffix(Explain(result.Effects, "  "), "\n"))
		}
		report.Diagnostics = append(report.Diagnostics, &hcl.Diagnostic{
			Severity: hcl.DiagError, Summary: "Policy test failed", Detail: detail, Subject: &result.place,
		})
	}
	return report, ctx.Err()
}
