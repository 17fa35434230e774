package config

import (
	"encoding/json"
	"time"
)

// object is a JSON object whose keys are the names that the file uses.
type object map[string]any

// MarshalJSON gives the settings in force, defaults included. The policy's rules are only in "source".
func (c *Config) MarshalJSON() ([]byte, error) {
	plugins := make([]object, len(c.Plugins))
	for i, p := range c.Plugins {
		plugins[i] = object{
			"name": p.Name, "standard": p.Standard, "enabled": p.Enabled, "settings": p.Settings,
			"directory": orNull(p.Directory), "sha256": orNull(p.SHA256), "attach": orNull(p.Attach),
		}
	}
	set := c.Environment.Set
	if set == nil {
		set = map[string]string{}
	}
	return json.Marshal(object{
		"path": c.Path, "exists": c.Exists, "version": c.Version, "source": string(c.Source),
		"execution": object{
			"enabled": c.Execution.Enabled, "timeout_seconds": orNull(c.Execution.Timeout / time.Second),
			"output_bytes": c.Execution.OutputBytes, "max_concurrent_calls": c.Execution.MaxConcurrent,
		},
		"environment": object{"login_shell": c.Environment.LoginShell, "set": set, "unset": array(c.Environment.Unset)},
		"agents":      c.Agents,
		"plugins":     plugins,
		"approvals": object{
			"timeout_seconds": c.Approvals.Timeout / time.Second, "wait_seconds": c.Approvals.Wait / time.Second,
			"elicitation": c.Approvals.Elicitation, "plugin": c.Approvals.Plugin,
		},
		"record":  object{"retain_days": orNull(c.Record.RetainDays), "max_bytes": orNull(c.Record.MaxBytes)},
		"sandbox": c.Sandbox.object(),
		"policy": object{
			"default": c.Policy.Default, "outside_workspace": c.Policy.OutsideWorkspace,
			"unanalyzed": c.Policy.Unanalyzed, "sandboxed": orNull(c.Policy.Sandboxed),
		},
	})
}

// MarshalJSON gives the agent's settings in force.
func (a Agent) MarshalJSON() ([]byte, error) {
	return json.Marshal(object{
		"name": a.Name, "capabilities": array(a.Capabilities), "working_directory": orNull(a.WorkingDirectory),
		"runtime": a.Runtime, "sandbox": a.Sandbox.object(), "built_in": a.Implicit,
	})
}

func (s Sandbox) object() object {
	return object{"enabled": s.Enabled, "writable": array(s.Writable), "hidden": array(s.Hidden), "network": s.Network}
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func array(items []string) []string {
	return append([]string{}, items...)
}
