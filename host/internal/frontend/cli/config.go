package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) configCommand() *cobra.Command {
	return group("config", "Create, show, check and change the configuration",
		a.configInitCommand(), a.configShowCommand(), a.configValidateCommand(),
		a.configApplyCommand(), a.configSetCommand(), a.configUnsetCommand())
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
				c, err = a.inWorkspace(c)
				if err != nil {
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
