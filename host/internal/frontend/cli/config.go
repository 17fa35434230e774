package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) configCommand() *cobra.Command {
	return group("config", "Create, show, check and change the configuration",
		a.configInitCommand(), a.configShowCommand(), a.configValidateCommand(),
		a.configApplyCommand(), a.configSetCommand(), a.configUnsetCommand())
}

func (a *program) configInitCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a starter configuration",
		Long: `Write a commented starter configuration. Its policy allows read-only commands,
writes in the workspace, and the build and test commands of the languages found
there; it denies credentials and asks about the rest. Commands are switched off.`,
		Example: `  cd ~/src/app && errand config init
  errand config set execution.enabled true`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := config.Abs(a.workspace)
			if err != nil {
				return err
			}
			if info, err := os.Stat(workspace); err != nil || !info.IsDir() {
				return fmt.Errorf("the workspace %s is not a folder", workspace)
			}
			opts, err := a.hostOptions()
			if err != nil {
				return err
			}
			editor := operate.Editor{Host: opts}
			if !force {
				editor.Expect = config.NoFile
			}
			draft, err := editor.Commit(cmd.Context(), edit.Replace(config.Starter(workspace)))
			if errors.Is(err, edit.ErrChanged) && !force {
				return fmt.Errorf("%s already exists; `errand config show` prints it, and --force replaces it", opts.ConfigPath)
			}
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(newEditReport(draft, nil))
			}
			fmt.Printf(`Wrote %s

Commands are off. Read the policy in that file, then:
  errand config set execution.enabled true   # switch commands on
  errand exec 'ls'                           # run one
  errand policy check 'git push'             # see how one would be judged
  errand mcp                                 # the command to give your MCP client
`, plaintext.Line(opts.ConfigPath))
			if a.configFlag != "" {
				fmt.Println("Give each the same --config, or set ERRAND_CONFIG.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if there is one")
	return cmd
}

func (a *program) configShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show",
		Short: "Print the configuration",
		Long: `Print the configuration file, comments included, as HCL that "errand config apply"
takes back. With no file, print the built-in defaults. With --json, print every
setting in force in the workspace, and which layer's file sets it.`,
		Example: `  errand config show > new.hcl && $EDITOR new.hcl && errand config apply new.hcl`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			c, err := a.loadConfig()
			// Seeing a broken file is the first step to mending it.
			if invalid, ok := errors.AsType[*config.Error](err); ok && !a.json {
				return errors.Join(printSource(invalid.Source), err)
			}
			switch {
			case err != nil:
				return err
			case a.json:
				if c, err = a.inWorkspace(c); err != nil {
					return err
				}
				return printJSON(c)
			case a.agent != "" || a.workspace != "":
				return errors.New("--agent and --workspace apply to `errand config show` only with --json; leave them out")
			case !c.Exists:
				return printSource([]byte(config.Defaults))
			}
			return printSource(c.Source)
		},
	}
}

// printSource gives a file or a pipe the exact text, and a terminal nothing that could act on it.
func printSource(text []byte) error {
	if term.IsTerminal(int(os.Stdout.Fd())) {
		text = []byte(plaintext.Text(string(text)))
	}
	_, err := os.Stdout.Write(text)
	return err
}
