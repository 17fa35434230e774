package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/hashicorp/hcl/v2"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) configSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set SETTING VALUE",
		Short: "Change one setting",
		Long: `Change one setting, and keep the rest of the file as it is. Running hosts obey
from their next call.

SETTING is BLOCK.NAME, agent.AGENT.NAME, agent.AGENT.sandbox.NAME or
plugin.PLUGIN.NAME. VALUE is HCL, such as true, 600, null or ["a", "b"]; anything
else is taken as text. A relative path starts at the configuration's folder.`,
		Example: `  errand config set execution.enabled true
  errand config set execution.timeout_seconds null
  errand config set environment.unset '["AWS_*"]'
  errand config set plugin.terminal.enabled false`,
		Args: operands("SETTING", "VALUE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			setting := args[0]
			draft, err := a.editConfig(cmd.Context(), edit.Set(setting, args[1]))
			if err == nil && setting == "execution.enabled" && draft.Config.Execution.Enabled {
				a.noteMissingGrant(draft.Config)
			}
			return err
		},
	}
}

func (a *program) configUnsetCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "unset SETTING",
		Short:   "Remove one setting, so that its default applies",
		Long:    `Remove one setting, named as for "errand config set", so that its default applies.`,
		Example: `  errand config unset execution.timeout_seconds`,
		Args:    operands("SETTING"),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := a.editConfig(cmd.Context(), edit.Unset(args[0]))
			return err
		},
	}
}

// editConfig makes a small change and prints it.
func (a *program) editConfig(ctx context.Context, change edit.Change) (*edit.Draft, error) {
	opts, err := a.hostOptions()
	if err != nil {
		return nil, err
	}
	draft, err := operate.Editor{Host: opts}.Commit(ctx, change)
	if err != nil {
		return nil, a.explainRefusal(err, "nothing was changed, because the configuration would not be valid")
	}
	return draft, a.printEdit(draft, operate.Warnings(draft.Config))
}

// explainRefusal puts a headline over the problems of an invalid configuration. It passes other errors on.
func (a *program) explainRefusal(err error, headline string) error {
	invalid, ok := errors.AsType[*config.Error](err)
	if !ok {
		return err
	}
	if a.json {
		return errors.Join(printJSON(configReport{Path: invalid.Path, Problems: config.Problems(invalid.Diagnostics)}), exitCode(exitFailure))
	}
	return fmt.Errorf("%s\n\n%s", headline, invalid.Details())
}

// configReport is the JSON of the commands that check or change the configuration.
type configReport struct {
	Path     string           `json:"path"`
	Valid    bool             `json:"valid"`
	Problems []config.Problem `json:"problems"`
	// Layers are given by `config validate`.
	Layers []config.Layer `json:"layers,omitempty"`
}

type editReport struct {
	configReport
	Changed bool   `json:"changed"`
	Created bool   `json:"created"`
	Version string `json:"version"`
	Diff    string `json:"diff"`
}

func newEditReport(draft *edit.Draft, warnings hcl.Diagnostics) editReport {
	return editReport{
		configReport: configReport{Path: draft.Config.Path, Valid: true, Problems: config.Problems(warnings)},
		Changed:      draft.Changed(), Created: draft.Created, Version: draft.Config.Version, Diff: draft.Diff(),
	}
}

func (a *program) printEdit(draft *edit.Draft, warnings hcl.Diagnostics) error {
	if a.json {
		return printJSON(newEditReport(draft, warnings))
	}
	fmt.Fprint(os.Stderr, draft.Config.Render(warnings))
	fmt.Print(plaintext.Text(draft.Diff()))
	path := plaintext.Line(draft.Config.Path)
	switch {
	case draft.Created:
		fmt.Println("Created", path)
	case draft.Changed():
		fmt.Println("Updated", path)
	default:
		fmt.Println("Nothing to change in", path)
	}
	return nil
}

func (a *program) noteMissingGrant(c *config.Config) {
	agent, err := c.Agent(a.agent)
	if err == nil && agent.Runtime == config.RuntimeNative && !agent.Has(config.LocalExecution) {
		a.note("The agent %q also needs the capability: errand agent update %s --add-builtin-tool %s",
			agent.Name, plaintext.ShellWord(agent.Name), config.LocalExecution)
	}
}
