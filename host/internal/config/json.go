package config

import (
	"encoding/json"
)

// object is a JSON object whose keys are the names that the file uses.
type object map[string]any

// MarshalJSON gives the settings in force, defaults included. The policy's rules are only in "source".
func (c *Config) MarshalJSON() ([]byte, error) {
	plugins := make([]object, len(c.Plugins))
	for i, p := range c.Plugins {
		plugins[i] = p.json()
	}
	return json.Marshal(object{
		"path":        c.Path,
		"exists":      c.Exists,
		"version":     c.Version,
		"source":      string(c.Source),
		"layers":      c.Layers(),
		"origins":     c.Origins(),
		"execution":   c.Execution.json(),
		"environment": c.Environment.json(),
		"agents":      c.Agents,
		"plugins":     plugins,
		"approvals":   c.Approvals.json(),
		"record":      c.Record.json(),
		"history":     c.History.json(),
		"sandbox":     c.Sandbox.json(),
		"policy": object{
			"default":           c.Policy.Default,
			"outside_workspace": c.Policy.OutsideWorkspace,
			"unanalyzed":        c.Policy.Unanalyzed,
			"sandboxed":         orNull(c.Policy.Sandboxed),
		},
	})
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
