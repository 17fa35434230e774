// Package review examines a configuration that loads for the faults that only
// its plugins, its policy's tests or the disk reveal. The command line and the
// console use it before they put a draft in force.
package review

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy/lint"
)

// Open opens a host on a draft, whatever its plugins make of it.
func Open(opts app.Options, draft *config.Config) (*app.Host, error) {
	opts.Config, opts.ToValidate = draft, true
	return app.Open(opts)
}

// Validate returns all that is wrong or doubtful in a host's configuration.
func Validate(ctx context.Context, host *app.Host) hcl.Diagnostics {
	c := host.Config()
	return slices.Concat(Warnings(c), lint.Policy(c), host.Validate(ctx))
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

// NeedsPlugins reports whether only the plugins can tell that the capabilities exist.
func NeedsPlugins(capabilities []string) bool {
	return slices.ContainsFunc(capabilities, func(name string) bool { return !slices.Contains(config.StandardCapabilities(), name) })
}

// NewFaults returns a check for a small edit of the file at
// opts.ConfigPath. It refuses only the faults that the edit brings in, so that
// a broken plugin does not stand in the way of every other change.
func NewFaults(opts app.Options) func(context.Context, *config.Config) error {
	return func(ctx context.Context, draft *config.Config) error {
		faults, err := pluginFaults(ctx, opts, draft)
		if err != nil || !faults.HasErrors() {
			return err
		}
		// A file that does not load excuses nothing.
		var known hcl.Diagnostics
		if current, err := config.Load(opts.ConfigPath); err == nil {
			known, _ = pluginFaults(ctx, opts, current)
		}
		return draft.Refuse(slices.DeleteFunc(faults, func(fault *hcl.Diagnostic) bool {
			return slices.ContainsFunc(known, func(old *hcl.Diagnostic) bool { return old.Summary == fault.Summary && old.Detail == fault.Detail })
		}))
	}
}

func pluginFaults(ctx context.Context, opts app.Options, c *config.Config) (hcl.Diagnostics, error) {
	host, err := Open(opts, c)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	return host.Validate(ctx), nil
}
