package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/fspath"
)

// unusedFlags lists, for a command or a group of them, the global flags that mean
// nothing to it.
var unusedFlags = map[string][]string{
	"agent":           {"agent", "workspace"},
	"approvals watch": {"agent", "workspace"},
	"config init":     {"agent"},
	"config set":      {"agent", "workspace"},
	"config unset":    {"agent", "workspace"},
	"console":         {"agent", "workspace"},
	"hook":            {"json"},
	"mcp":             {"json"},
	"plugin install":  {"workspace"},
	"plugin list":     {"agent", "workspace"},
	"plugin new":      {"workspace"},
	"plugin verify":   {"agent", "workspace"},
	"policy import":   {"agent", "workspace"},
	"policy preset":   {"agent", "workspace"},
	"records prune":   {"agent", "workspace"},
}

// refuseUnusedFlags fails if a command was given a global flag that it would
// ignore, since whoever gave it expects the command to do less than it will.
func refuseUnusedFlags(cmd *cobra.Command) error {
	for c := cmd; c.HasParent(); c = c.Parent() {
		_, name, _ := strings.Cut(c.CommandPath(), " ")
		for _, flag := range unusedFlags[name] {
			if cmd.Root().PersistentFlags().Changed(flag) {
				return fmt.Errorf("--%s does not apply to `%s`; leave it out", flag, cmd.CommandPath())
			}
		}
	}
	return nil
}

// selection is --agent and --workspace as filters. An empty field picks all.
type selection struct{ agent, workspace string }

// selection returns the filters, with the workspace as a session would have it. The
// folder need not exist any more.
func (a *program) selection() (selection, error) {
	if a.workspace == "" {
		return selection{agent: a.agent}, nil
	}
	dir, err := config.Abs(a.workspace)
	if err != nil {
		return selection{}, err
	}
	resolved, err := fspath.Resolve(dir, false)
	return selection{a.agent, resolved.Target}, err
}

func (s selection) picks(agent, workspace string) bool {
	return (s.agent == "" || s.agent == agent) && (s.workspace == "" || s.workspace == workspace)
}

// requireSelected fails if something that was named by its ID is not what --agent
// and --workspace pick.
func (a *program) requireSelected(id, agent, workspace string) error {
	selected, err := a.selection()
	if err != nil || selected.picks(agent, workspace) {
		return err
	}
	return fmt.Errorf("%s belongs to the agent %q in %s; leave out --agent and --workspace, or give those", id, agent, workspace)
}
