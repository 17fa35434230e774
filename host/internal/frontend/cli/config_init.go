package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/sandbox"
)

const (
	withSandbox = `The sandbox is on. Commands run unasked, but write only in the workspace, /tmp and
your tools' caches, and reach only your tools' registries.`

	withoutSandbox = `So a build or a test can do anything that you can, on the network too, and you are
asked about installing and about every program that no preset knows.`

	nextSteps = `Commands are off. Read that file, then:
  errand config set execution.enabled true   # switch commands on
  errand exec 'ls'                           # run one
  errand policy check 'git push'             # see how one would be judged
  errand connect claude-code                 # govern a client; or codex, or gemini`
)

func (a *program) configInitCommand() *cobra.Command {
	var force, noSandbox bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a starter configuration",
		Long: `Write a commented starter configuration, which serves all of your projects. It
allows editing, building, testing and committing, denies credentials, and asks
before anything is published or lost for good. The sandbox is switched on where
it works. Commands are switched off.`,
		Example: `  errand config init
  errand config set execution.enabled true`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.hostOptions()
			if err != nil {
				return err
			}
			editor := operate.Editor{Host: opts}
			if !force {
				editor.Expect = config.NoFile
			}
			useSandbox, explanation := chooseSandbox(noSandbox)
			draft, err := editor.Commit(cmd.Context(), edit.Replace(config.Starter(useSandbox)))
			if errors.Is(err, edit.ErrChanged) && !force {
				return fmt.Errorf("%s already exists; `errand config show` prints it, and --force replaces it", opts.ConfigPath)
			}
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(newEditReport(draft, nil))
			}
			fmt.Printf("Wrote %s\n\n%s\n\n%s\n", plaintext.Line(opts.ConfigPath), explanation, nextSteps)
			if a.configFlag != "" {
				fmt.Println("Give each the same --config, or set ERRAND_CONFIG.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace the file if there is one")
	cmd.Flags().BoolVar(&noSandbox, "no-sandbox", false, "leave the sandbox off, even where it works")
	return cmd
}

// chooseSandbox says whether the starter gets the sandbox, and what that means.
func chooseSandbox(declined bool) (use bool, explanation string) {
	const switchOn = "`errand config set sandbox.enabled true`"
	if declined {
		return false, "The sandbox is off; " + switchOn + " switches it on.\n" + withoutSandbox
	}
	err := confine.Available()
	if err == nil {
		return true, withSandbox
	}
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
		return false, fmt.Sprintf("The sandbox is off, because %s.\n%s\n`errand doctor` tells more.", refusal.Reason, withoutSandbox)
	}
	return false, fmt.Sprintf("The sandbox is off: %v.\n%s", err, withoutSandbox)
}
