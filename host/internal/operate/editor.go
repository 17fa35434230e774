package operate

import (
	"bytes"
	"context"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
)

// Editor changes the configuration file. It decides what a change must pass first.
type Editor struct {
	// Host names the file and the state folder, and is used for the hosts that check a change.
	Host app.Options
	// Session is whom the policy's tests run as.
	Session app.SessionOptions
	// Expect, if set, is the [config.Config.Version] that the file must still have.
	Expect string
}

func (e Editor) file() edit.File {
	return edit.File{Path: e.Host.ConfigPath, StateDir: e.Host.StateDir, Expect: e.Expect}
}

// Draft returns what the file would hold after a change. It writes nothing, and starts no plugin.
func (e Editor) Draft(ctx context.Context, change edit.Change) (*edit.Draft, error) {
	return e.file().Draft(ctx, change)
}

// Commit makes small changes, such as to one setting. If they concern the
// plugins, it asks those, and refuses the faults that the changes bring in.
func (e Editor) Commit(ctx context.Context, changes ...edit.Change) (*edit.Draft, error) {
	file := e.file()
	file.Check = func(ctx context.Context, draft *config.Config) error {
		// A change that mends a broken file is let through, so that faults can be mended one at a time.
		if current, err := config.Load(file.Path); err == nil && concernsPlugins(current, draft) {
			return NewFaults(e.Host)(ctx, draft)
		}
		return nil
	}
	return file.Commit(ctx, changes...)
}

// Apply replaces the configuration or its policy, unless [Verify] finds an error
// in the outcome, a failing test included. With dryRun it writes nothing.
func (e Editor) Apply(ctx context.Context, change edit.Change, dryRun bool) (*edit.Draft, Report, error) {
	var report Report
	file := e.file()
	file.Check = func(ctx context.Context, draft *config.Config) error {
		host, err := OpenDraft(e.Host, draft)
		if err != nil {
			return err
		}
		defer host.Close()
		report, err = Verify(ctx, host, e.Session)
		if err != nil {
			return err
		}
		return draft.Refuse(report.Diagnostics)
	}
	commit := file.Commit
	if dryRun {
		commit = file.Draft
	}
	draft, err := commit(ctx, change)
	return draft, report, err
}

// concernsPlugins reports whether only the plugins can judge what draft changes.
// Switching one off or on does not count: that must work however broken it is.
func concernsPlugins(current, draft *config.Config) bool {
	for _, p := range draft.Plugins {
		old, err := current.Plugin(p.Name)
		if err != nil || old.Directory != p.Directory || old.SHA256 != p.SHA256 || old.Attach != p.Attach || !bytes.Equal(old.Settings, p.Settings) {
			return true
		}
	}
	for _, agent := range draft.Agents {
		for _, capability := range agent.Capabilities {
			if slices.Contains(config.StandardCapabilities(), capability) {
				continue
			}
			if old, err := current.Agent(agent.Name); err != nil || !old.Has(capability) {
				return true
			}
		}
	}
	return current.Approvals.Plugin != draft.Approvals.Plugin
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
	host, err := OpenDraft(opts, c)
	if err != nil {
		return nil, err
	}
	defer host.Close()
	return host.Validate(ctx), nil
}
