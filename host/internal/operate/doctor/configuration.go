package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/plugin/launcher"
)

const configuration = "configuration"

// loadConfig returns the file's configuration, or else the built-in one.
func (e *examination) loadConfig() (cfg *config.Config, loaded bool) {
	path := e.Host.ConfigPath
	cfg, err := config.Load(path)
	invalid, ok := errors.AsType[*config.Error](err)
	switch {
	case err == nil && cfg.Exists:
		e.add(OK, configuration, path+": "+summary(cfg), "")
		return cfg, true
	case err == nil:
		status := Note
		if e.Explicit {
			status = Problem
		}
		e.add(status, configuration, fmt.Sprintf("there is no file %s, so the built-in defaults apply", path), "`errand config init` writes one.")
		return cfg, true
	case ok:
		e.diagnostics(invalid.Diagnostics)
	default:
		e.add(Problem, configuration, err.Error(), "Make "+path+" a file that you can read, or name another with --config.")
	}
	cfg, err = config.Parse(path, nil)
	if err != nil {
		return nil, false // there is no home folder, or the machine's file is broken, as has been reported
	}
	e.add(Note, configuration, "no new host starts on this file, and running ones keep the last good one; what follows is with the built-in defaults", "")
	return cfg, false
}

func summary(c *config.Config) string {
	agents := make([]string, len(c.Agents))
	for i, agent := range c.Agents {
		agents[i] = agent.Name
	}
	commands := "commands off"
	if c.Execution.Enabled && c.Execution.Timeout == 0 {
		commands = "commands on, with no time limit"
	} else if c.Execution.Enabled {
		commands = fmt.Sprintf("commands on, for up to %.0f s", c.Execution.Timeout.Seconds())
	}
	return fmt.Sprintf("%s; agents %s", commands, strings.Join(agents, ", "))
}

// diagnostics leaves out source lines, which may hold secrets: reports get pasted.
func (e *examination) diagnostics(diags hcl.Diagnostics) {
	for _, p := range config.Problems(diags) {
		status, detail := Problem, p.Summary+". "+p.Detail
		if p.Severity == "warning" {
			status = Note
		}
		if p.File != "" {
			detail = fmt.Sprintf("%s:%d: %s", p.File, p.Line, detail)
		}
		e.add(status, configuration, detail, "Edit the file; `errand config validate` shows the line.")
	}
}

// openHost opens a host on a fixed configuration, which prunes nothing. Settings
// that a plugin refuses are reported and left out.
func (e *examination) openHost(cfg *config.Config) *app.Host {
	opts := e.Host
	opts.Config = cfg
	host, err := app.Open(opts)
	if invalid, ok := errors.AsType[*config.Error](err); ok {
		e.diagnostics(invalid.Diagnostics)
		mended := *cfg
		mended.Plugins = slices.Clone(cfg.Plugins)
		for i, p := range mended.Plugins {
			if slices.ContainsFunc(invalid.Diagnostics, func(d *hcl.Diagnostic) bool { return d.Subject != nil && d.Subject.Overlaps(p.SettingsRange) }) {
				mended.Plugins[i].Settings = nil
			}
		}
		opts.Config = &mended
		host, err = app.Open(opts)
	}
	if err != nil {
		e.add(Problem, "host", err.Error(), "Mend that, and run `errand doctor` again.")
		return nil
	}
	return host
}

// layers says what the machine's file and the workspace's add to the user's.
func (e *examination) layers(host *app.Host) {
	cfg, _ := operate.InWorkspace(host.Config(), host.StateDir(), e.Session) // validation reports a broken file
	for _, layer := range cfg.Layers() {
		subject := string(layer.Kind) + " layer"
		switch {
		case layer.Kind == config.UserLayer:
		case layer.AwaitsTrust:
			e.add(Note, subject, layer.String(), "`errand trust` shows the file, and puts all of it in force.")
		default:
			e.add(OK, subject, layer.String(), "")
		}
	}
}

func (e *examination) validate(ctx context.Context, host *app.Host) {
	e.layers(host)
	// These have findings of their own, under the plugin, the agent or the layer.
	elsewhere := []string{operate.AwaitsTrust, app.PluginUnavailable, app.ToolClash, operate.MissingDirectory}
	e.diagnostics(slices.DeleteFunc(operate.Validate(ctx, host, e.Session), func(d *hcl.Diagnostic) bool {
		_, ofSettings := d.Extra.(launcher.InvalidSettings)
		return ofSettings || slices.Contains(elsewhere, d.Summary)
	}))
}
