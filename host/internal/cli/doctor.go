package cli

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/hashicorp/go-hclog"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/doctor"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/visible"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation, with a fix for each problem",
		Long: `Show the configuration in force, the state folder and the record, whether each
agent can run commands, each plugin's health, the shell and why that one, the
login probe, the sandbox, rg, and programs that a plugin's bin/ shadows.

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

// quietHostOptions is for commands that report failing plugins themselves, which the log would repeat.
func (a *app) quietHostOptions() (gate.Options, error) {
	opts, err := a.hostOptions()
	if err == nil && a.logLevel == "" && os.Getenv("ERRAND_LOG") == "" {
		opts.Logger = hclog.NewNullLogger()
	}
	return opts, err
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

// checklist prints outcomes in columns, each with its fix below it.
type checklist struct{ table *tabwriter.Writer }

func newChecklist() checklist { return checklist{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)} }

func (c checklist) add(status string, loud bool, subject, detail, fix string) {
	if loud {
		status = strings.ToUpper(status)
	}
	subject = visible.Line(subject)
	for line := range strings.SplitSeq(strings.TrimSpace(detail), "\n") {
		fmt.Fprintf(c.table, "%s\t%s\t%s\n", status, subject, visible.Line(line))
		status, subject = "", ""
	}
	if fix != "" {
		fmt.Fprintf(c.table, "\t\tFix: %s\n", visible.Line(fix))
	}
}

func (c checklist) finish(verdict string) error {
	fmt.Fprintf(c.table, "\n%s\n", verdict)
	return c.table.Flush()
}
