package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/install"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) pluginInstallCommand() *cobra.Command {
	var opts install.Options
	cmd := &cobra.Command{
		Use:   "install DIR",
		Short: "Copy a plugin into place, and add its block with a pin",
		Long: `Copy the plugin in DIR to a folder in $XDG_DATA_HOME/errand/plugins (by default
~/.local/share/errand/plugins), and add its block to the configuration with a
sha256 pin over its binary and bin/. If one of those files then changes, hosts
refuse the plugin and name the file.

Installing it again upgrades it and keeps its settings. Running hosts obey from
their next call.`,
		Args: operands("DIR"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Source = args[0]
			opts.Host, err = a.quietHostOptions()
			if err != nil {
				return err
			}
			p, err := install.Install(cmd.Context(), opts)
			if err != nil {
				return a.explainRefusal(err, "the plugin was not installed, because the configuration would not be valid")
			}
			if a.json {
				return printJSON(struct {
					*install.Plugin
					Configuration editReport `json:"configuration"`
				}{p, newEditReport(p.Draft, nil)})
			}
			if err := a.printEdit(p.Draft, nil); err != nil {
				return err
			}
			a.note("Installed %s in %s", strings.TrimSpace(p.Name+" "+p.Version), p.Directory)
			a.noteNextSteps(p)
			return nil
		},
	}
	cmd.Flags().StringVar(&opts.Name, "name", "", "the `NAME` of one of several binaries, or for a plugin that is only a bin/ folder (default the folder's)")
	return cmd
}

// noteNextSteps says what still stands between an installed plugin and its use.
func (a *program) noteNextSteps(p *install.Plugin) {
	c := p.Draft.Config
	if slices.Contains(config.StandardPlugins(), p.Name) {
		a.note("It takes the place of the standard plugin of that name.")
	}
	if block, err := c.Plugin(p.Name); err == nil && !block.Enabled {
		a.note("It is switched off. To switch it on: errand config set plugin.%s.enabled true", p.Name)
	} else if err == nil && block.Attach != "" {
		a.note("Its block has `attach`, so hosts do not start this copy. To end that: errand config unset plugin.%s.attach", p.Name)
	}
	if len(p.Needs) > 0 {
		a.note("%s To give settings: errand config set plugin.%s.settings '{ NAME = VALUE }'", strings.Join(p.Needs, " "), p.Name)
	}
	agent, _ := c.Agent(a.agent)
	for _, capability := range p.Capabilities {
		if agent == nil || !agent.Has(capability) {
			a.note("To grant its capability: errand agent update %s --add-builtin-tool %s", a.agentWord(c), plaintext.ShellWord(capability))
		}
	}
	if p.Approver && c.Approvals.Plugin != p.Name {
		a.note("To give it the approvals role: errand config set approvals.plugin %s", p.Name)
	}
}
