package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) configValidateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check the configuration, or another file",
		Long: `Check the configuration, or FILE ("-" reads stdin), with the machine's file and the
workspace's .errand.hcl, and show every problem at its line.
Plugins are asked for their capabilities and the schemas of their settings.
A rule that can never apply draws a warning. Exits 1 if there is an error.`,
		Args: someOperands(0, 1, "at most one FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.explainRefusal(a.validateConfig(cmd.Context(), args), "the configuration is not valid")
		},
	}
}

func (a *program) validateConfig(ctx context.Context, args []string) error {
	// A project's file is checked in its place, with the other layers.
	if len(args) == 1 && filepath.Base(args[0]) == policy.ProjectFile {
		if _, err := os.Stat(args[0]); err != nil {
			return err
		}
		a.workspace = filepath.Dir(args[0])
		args = nil
	}
	c, err := a.configOperand(args)
	if err != nil {
		return err
	}
	opts, err := a.quietHostOptions()
	if err != nil {
		return err
	}
	host, err := operate.OpenDraft(opts, c)
	if err != nil {
		return err
	}
	defer host.Close()
	diags := operate.Validate(ctx, host, a.sessionOptions())
	c, problem := a.inWorkspace(c)
	if problem != nil {
		return problem
	}
	if err := errors.Join(ctx.Err(), c.Refuse(diags)); err != nil {
		return err
	}
	if a.json {
		return printJSON(configReport{Path: c.Path, Valid: true, Problems: config.Problems(diags), Layers: c.Layers()})
	}
	fmt.Fprint(os.Stderr, c.Render(diags))
	path := plaintext.Line(c.Path)
	switch {
	case !c.Exists:
		fmt.Printf("There is no file %s, so the built-in defaults apply. `errand config init` writes one.\n", path)
	case len(diags) > 0:
		fmt.Printf("%s is valid, with warnings.\n", path)
	default:
		fmt.Printf("%s is valid.\n", path)
	}
	for _, layer := range c.Layers() {
		if layer.Kind != config.UserLayer {
			fmt.Printf("With the %s's %s.\n", layer.Kind, plaintext.Line(layer.String()))
		}
	}
	return nil
}

// configOperand loads the file that args name, or else the operator's.
func (a *program) configOperand(args []string) (*config.Config, error) {
	if len(args) == 0 {
		return a.loadConfig()
	}
	src, err := readFileOperand(args[0])
	if err != nil {
		return nil, err
	}
	if args[0] == "-" {
		return config.Parse("stdin", src)
	}
	return config.Parse(args[0], src)
}

func (a *program) configApplyCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "apply FILE",
		Short: "Check a file, and make it the configuration",
		Long: `Validate FILE ("-" reads stdin), run its policy's tests, show the diff and replace
the configuration with it, atomically. If anything fails, nothing changes. Running
hosts obey from their next call.

Relative paths in FILE start at the configuration's folder, where it is going.`,
		Example: `  errand config show > new.hcl && $EDITOR new.hcl && errand config apply new.hcl`,
		Args:    operands("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.applyConfig(cmd.Context(), args[0], dryRun)
			if invalid, ok := errors.AsType[*config.Error](err); ok {
				// The lines to mend are in the operator's draft, not in the file that it would replace.
				err = invalid.In(args[0])
			}
			return a.explainRefusal(err, "nothing was changed, because the new configuration was refused")
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "check the file and show the diff, but change nothing")
	return cmd
}

func (a *program) applyConfig(ctx context.Context, name string, dryRun bool) error {
	src, err := readFileOperand(name)
	if err != nil {
		return err
	}
	opts, err := a.quietHostOptions()
	if err != nil {
		return err
	}
	editor := operate.Editor{Host: opts, Session: a.sessionOptions()}
	draft, report, err := editor.Apply(ctx, edit.Replace(src), dryRun)
	if err != nil {
		return err
	}
	if len(report.Tests) > 0 {
		a.note("Policy tests passed: %d", len(report.Tests))
	}
	if !dryRun || a.json {
		return a.printEdit(draft, report.Diagnostics)
	}
	fmt.Fprint(os.Stderr, draft.Config.Render(report.Diagnostics))
	fmt.Println(plaintext.Text(draft.Diff()) + "This was a dry run, so nothing was changed.")
	return nil
}
