package operate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
)

// scalarSettings are those of [Settings] that have one value.
var scalarSettings = map[string]func(*config.Config) any{
	"execution.enabled":      func(c *config.Config) any { return c.Execution.Enabled },
	"execution.output_bytes": func(c *config.Config) any { return c.Execution.OutputBytes },
	"execution.timeout_seconds": func(c *config.Config) any {
		if c.Execution.Timeout == 0 {
			return "null"
		}
		return int64(c.Execution.Timeout / time.Second)
	},
	"sandbox.enabled": func(c *config.Config) any { return c.Sandbox.Enabled },
	"sandbox.network": func(c *config.Config) any {
		if c.Sandbox.Network == config.NetworkPolicy {
			return "policy"
		}
		return c.Sandbox.Network == config.NetworkOpen
	},
	"history.enabled":        func(c *config.Config) any { return c.History.Enabled },
	"history.max_file_bytes": func(c *config.Config) any { return c.History.MaxFileBytes },
	"history.max_bytes":      func(c *config.Config) any { return c.History.MaxBytes },
}

var listSettings = []string{"sandbox.writable", "sandbox.read_only", "sandbox.hidden", "sandbox.visible", "sandbox.outside"}

// Settings returns the settings that a form can change, by name, as text. A list
// has an item a line, as the user's file writes it. None of them holds a secret.
func Settings(c *config.Config) map[string]string {
	values := map[string]string{}
	for name, value := range scalarSettings {
		values[name] = fmt.Sprint(value(c))
	}
	for _, name := range listSettings {
		values[name] = strings.Join(edit.Items(c, name), "\n")
	}
	return values
}

// FixedSettings names those of [Settings] that the machine's file fixes.
func FixedSettings(c *config.Config) (names []string) {
	for name, origins := range c.Origins() {
		inForm := scalarSettings[name] != nil || slices.Contains(listSettings, name)
		if inForm && origins[0].Kind == config.MachineLayer {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// SettingChanges returns the changes that give some of [Settings] new values.
func SettingChanges(values map[string]string) ([]edit.Change, error) {
	var changes []edit.Change
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch {
		case scalarSettings[name] != nil:
			changes = append(changes, edit.Set(name, values[name]))
		case slices.Contains(listSettings, name):
			changes = append(changes, edit.SetItems(name, filledLines(values[name])))
		default:
			return nil, fmt.Errorf("%q is not a setting that a form can change: use `errand config set`", name)
		}
	}
	return changes, nil
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// AgentMentions lists, by the name of an agent, the policy's rules and tests that name it.
func AgentMentions(c *config.Config) map[string][]string {
	mentions := map[string][]string{}
	for _, rule := range c.Policy.Rules {
		for _, agent := range rule.Agents {
			mentions[agent] = append(mentions[agent], fmt.Sprintf("%s %q, line %d", rule.Decision, rule.Name, rule.Line))
		}
	}
	for _, test := range c.Policy.Tests {
		if test.Agent != "" {
			mentions[test.Agent] = append(mentions[test.Agent], fmt.Sprintf("test %q, line %d", test.Name, test.Range.Start.Line))
		}
	}
	return mentions
}
