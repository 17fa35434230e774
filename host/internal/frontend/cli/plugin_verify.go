package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/plugin/verify"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) pluginVerifyCommand() *cobra.Command {
	var settings string
	cmd := &cobra.Command{
		Use:   "verify DIR",
		Short: "Check a plugin, in any language, against the protocol",
		Long: `Check each errand-plugin-NAME in DIR, and its bin/ folder, against the protocol:
the handshake, the token, the description and schemas, bad input, streams,
cancellation, and exit with the host. DIR may also be one plugin's binary.

The plugin is started and asked for plans, but no tool is run. It exits with 1
if a check fails.`,
		Args: operands("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			var opts verify.Options
			if settings != "" {
				opts.Settings = []byte(settings)
				if json.Unmarshal(opts.Settings, new(map[string]any)) != nil {
					return errors.New(`--settings takes a JSON object, such as '{"site": "example"}'`)
				}
			}
			reports, err := verify.Folder(cmd.Context(), args[0], opts)
			if err != nil {
				return err
			}
			if a.json {
				err = printJSON(reports)
			} else {
				err = printReports(reports)
			}
			if err == nil && slices.ContainsFunc(reports, func(r verify.Report) bool { return !r.Passed }) {
				return exitCode(exitFailure)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&settings, "settings", "", "the plugin's settings, as `JSON` (default made up from its schema)")
	return cmd
}

func printReports(reports []verify.Report) error {
	for i, r := range reports {
		if i > 0 {
			fmt.Println()
		}
		fmt.Println(plaintext.Line(r.Path))
		list := newChecklist()
		for _, c := range r.Checks {
			list.add(string(c.Status), c.Status == verify.Failed, c.Name, c.Detail, c.Fix)
		}
		verdict := "passes"
		if !r.Passed {
			verdict = "does not pass"
		}
		if err := list.finish(fmt.Sprintf("The plugin %q %s.", r.Plugin, verdict)); err != nil {
			return err
		}
	}
	return nil
}
