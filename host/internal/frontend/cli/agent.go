package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/internal/plaintext"
)

const capabilitiesHelp = `

The standard capabilities, besides those that other plugins define:
  local_execution       run commands (also needs execution.enabled)
  file_read             read files and list folders
  file_write            write and edit files
  search                search text and find files
  terminal              run programs on a terminal (also needs execution.enabled)
  code_intelligence     ask language servers (also needs execution.enabled)
  resource_management   create helper agents for a session`

func (a *program) agentCommand() *cobra.Command {
	return group("agent", "List and change the agents",
		a.agentListCommand(), a.agentCreateCommand(), a.agentUpdateCommand(), a.agentDeleteCommand())
}

func (a *program) agentListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the agents",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(c.Agents)
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "NAME\tRUNTIME\tWORKING DIRECTORY\tCAPABILITIES")
			for _, agent := range c.Agents {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", agent.Name, agent.Runtime,
					plaintext.Line(cmp.Or(agent.WorkingDirectory, "-")), plaintext.Line(cmp.Or(strings.Join(agent.Capabilities, ", "), "-")))
			}
			return table.Flush()
		},
	}
}

func (a *program) agentCreateCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Add an agent",
		Long:    "Add an agent to the configuration file. It holds only the capabilities given." + capabilitiesHelp,
		Example: `  errand agent create reviewer --add-builtin-tool file_read,search --working-directory ~/src/app`,
		Args:    operands("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.editAgent(cmd, args[0], &flags, edit.CreateAgent); err != nil {
				return err
			}
			if len(flags.add) == 0 {
				a.note("It has no capabilities yet: errand agent update %s --add-builtin-tool file_read,search", plaintext.ShellWord(args[0]))
			}
			return nil
		},
	}
	flags.define(cmd)
	return cmd
}

func (a *program) agentUpdateCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:   "update NAME",
		Short: "Change an agent's capabilities, working directory or runtime",
		Long: `Change an agent in the configuration file, whose comments and layout are kept.
Running hosts obey from their next call.` + capabilitiesHelp,
		Example: `  errand agent update builder --add-builtin-tool local_execution
  errand agent update builder --remove-builtin-tool file_write --working-directory .`,
		Args: operands("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.ContainsFunc([]string{"add-builtin-tool", "remove-builtin-tool", "working-directory", "runtime"}, cmd.Flags().Changed) {
				return errors.New("say what to change, with --add-builtin-tool, --remove-builtin-tool, --working-directory or --runtime")
			}
			return a.editAgent(cmd, args[0], &flags, edit.UpdateAgent)
		},
	}
	flags.define(cmd)
	cmd.Flags().StringSliceVar(&flags.remove, "remove-builtin-tool", nil, "take away a `CAPABILITY`; repeat the flag or use commas for several")
	return cmd
}

func (a *program) agentDeleteCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "delete NAME",
		Short: "Remove an agent",
		Long: `Remove an agent from the configuration file. Its open sessions have their calls
refused. The last agent gives way to a "default" that has no capabilities.`,
		Args: operands("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			draft, err := a.editConfig(cmd.Context(), edit.DeleteAgent(args[0]))
			if err == nil {
				a.noteDefaultAgent(draft.Config)
			}
			return err
		},
	}
}

type agentFlags struct {
	add, remove        []string
	directory, runtime string
}

func (f *agentFlags) define(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.add, "add-builtin-tool", nil, "grant a `CAPABILITY`; repeat the flag or use commas for several")
	flags.StringVar(&f.directory, "working-directory", "", "the `FOLDER` that the agent works in; \"\" for wherever errand is started")
	flags.StringVar(&f.runtime, "runtime", "", "the `KIND` of agent: native, or external if it brings its own shell and sandbox")
	// These fail only for a flag that is not defined.
	_ = cmd.MarkFlagDirname("working-directory")
	_ = cmd.RegisterFlagCompletionFunc("add-builtin-tool", cobra.FixedCompletions(config.StandardCapabilities(), cobra.ShellCompDirectiveNoFileComp))
}

func (a *program) editAgent(cmd *cobra.Command, name string, flags *agentFlags, change func(string, edit.Agent) edit.Change) error {
	agent := edit.Agent{Add: trimEach(flags.add), Remove: trimEach(flags.remove)}
	if cmd.Flags().Changed("runtime") {
		agent.Runtime = &flags.runtime
	}
	if cmd.Flags().Changed("working-directory") {
		agent.WorkingDirectory = &flags.directory
	}
	// In the file, a relative path would start at the file's folder and not here.
	if flags.directory != "" && !strings.HasPrefix(flags.directory, "~") {
		var err error
		flags.directory, err = config.Abs(flags.directory)
		if err != nil {
			return err
		}
	}
	draft, err := a.editConfig(cmd.Context(), change(name, agent))
	if err != nil {
		return err
	}
	if cmd.Name() == "create" {
		a.noteDefaultAgent(draft.Config)
	}
	if !draft.Config.Execution.Enabled && (slices.Contains(agent.Add, config.LocalExecution) || slices.Contains(agent.Add, config.Terminal)) {
		a.note("Commands are still switched off: errand config set execution.enabled true")
	}
	return nil
}

// noteDefaultAgent tells whom sessions get without --agent, which adding or removing an agent can change.
func (a *program) noteDefaultAgent(c *config.Config) {
	agent, err := c.Agent("")
	switch {
	case err != nil:
		a.note("No agent is named %q, so each session must choose one with --agent.", config.DefaultAgent)
	case len(c.Agents) == 1 && agent.Name == config.DefaultAgent && len(agent.Capabilities) == 0:
		a.note("The only agent is %q, which has no capabilities. Without its block, the built-in one could read and search.", agent.Name)
	case agent.Name != config.DefaultAgent:
		a.note("%q is the only agent, so sessions get it without --agent.", agent.Name)
	}
}

func trimEach(names []string) []string {
	trimmed := make([]string, len(names))
	for i, name := range names {
		trimmed[i] = strings.TrimSpace(name)
	}
	return trimmed
}
