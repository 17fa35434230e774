package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate/doctor"
)

func (a *program) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, with a fix for each problem",
		Long: `Examine the configuration, the state folder and its databases, each agent,
connected client and plugin, the shell and its login environment, the sandbox,
ripgrep and the language servers.

It exits with 1 if it finds a problem. A note, such as that commands are off, is
not one.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.quietHostOptions()
			if err != nil {
				return err
			}
			report, err := doctor.Examine(cmd.Context(), doctor.Options{Host: opts, Explicit: a.configFlag != "", Session: a.sessionOptions()})
			if err != nil {
				return err
			}
			if a.json {
				err = printJSON(report)
			} else {
				err = printFindings(report)
			}
			if err == nil && !report.Healthy {
				return exitCode(exitFailure)
			}
			return err
		},
	}
}

func printFindings(report doctor.Report) error {
	list, problems := newChecklist(), 0
	for _, f := range report.Findings {
		if f.Status == doctor.Problem {
			problems++
		}
		list.add(string(f.Status), f.Status == doctor.Problem, f.Subject, f.Detail, f.Fix)
	}
	switch problems {
	case 0:
		return list.finish("No problems found.")
	case 1:
		return list.finish("1 problem found.")
	}
	return list.finish(fmt.Sprintf("%d problems found.", problems))
}
