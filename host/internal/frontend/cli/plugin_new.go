package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/scaffold"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) pluginNewCommand() *cobra.Command {
	var opts scaffold.Options
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a Go plugin to start from",
		Long: `Write a Go plugin in a module of its own: one tool under the capability NAME, a
setting, a script in bin/, a test and a Makefile. After "make build", a plugin
block can point at its folder. Nothing is overwritten.`,
		Example: `  errand plugin new jira
  errand plugin new jira --dir ~/src/errand-jira --sdk ~/src/errand`,
		Args: operands("NAME"),
		RunE: func(_ *cobra.Command, args []string) error {
			opts.Name = args[0]
			p, err := scaffold.New(opts)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(p)
			}
			a.note("Wrote the plugin %q in %s: %s", p.Name, p.Dir, strings.Join(p.Files, ", "))
			if p.SDK != "" {
				a.note("It builds against the checkout %s.", p.SDK)
			} else {
				a.note("It builds against the published SDK, which Go will download. To use a checkout of errand instead, write the plugin again with --sdk CHECKOUT.")
			}
			cfg, _ := a.peekConfig()
			fmt.Printf(`
Next:
  cd %s
  make build test
  errand plugin verify .
  errand plugin install .
  errand agent update %s --add-builtin-tool %s
  errand call %s '{"name": "Ada"}'
`, plaintext.ShellWord(p.Dir), a.agentWord(cfg), p.Name, p.Tool)
			return nil
		},
	}
	cmd.Flags().StringVar(&opts.Dir, "dir", "", "the plugin's own folder `DIR`, new or empty (default ./NAME)")
	cmd.Flags().StringVar(&opts.SDK, "sdk", "", "build against this `CHECKOUT` of errand (default the one that errand was built in, else the published module)")
	return cmd
}

// peekConfig is loadConfig for a hint, where a missing file is worth no warning.
func (a *program) peekConfig() (*config.Config, error) {
	path, err := a.configPath()
	if err != nil {
		return nil, err
	}
	return config.Load(path)
}
