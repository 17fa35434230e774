package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) pluginCommand() *cobra.Command {
	return group("plugin", "List, make, verify and install plugins",
		a.pluginListCommand(), a.pluginNewCommand(), a.pluginVerifyCommand(), a.pluginInstallCommand())
}

func (a *program) pluginListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the plugins, with their versions, tools, bin/ folders and health",
		Long:  `List the plugins of the configuration. Each enabled one is started, to see that it answers.`,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.quietHostOptions()
			if err != nil {
				return err
			}
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			host, err := operate.OpenDraft(opts, c)
			if err != nil {
				return err
			}
			defer host.Close()
			plugins := host.Plugins(cmd.Context())
			if a.json {
				return printJSON(plugins)
			}
			return printPlugins(plugins)
		},
	}
}

func printPlugins(plugins []app.PluginStatus) error {
	cell := func(text string) string { return plaintext.Line(cmp.Or(text, "-")) }
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PLUGIN\tVERSION\tHEALTH\tKIND\tTOOLS\tBIN")
	for _, p := range plugins {
		kind, tools := "unpinned", strings.Join(p.Tools, ",")
		if p.Standard {
			kind = "standard"
		} else if p.Pinned {
			kind = "pinned"
		}
		if p.Approver {
			tools = strings.TrimSpace(tools + " (approver)")
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", p.Name, cell(p.Version), p.Health, kind, cell(tools), cell(p.BinDir))
	}
	for _, p := range plugins {
		if p.Problem != "" {
			fmt.Fprintf(table, "\n%s: %s\n", p.Name, plaintext.Line(p.Problem))
		}
	}
	return table.Flush()
}
