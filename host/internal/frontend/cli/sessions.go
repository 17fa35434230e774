package cli

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) sessionsCommand() *cobra.Command {
	var filter record.SessionFilter
	cmd := &cobra.Command{
		Use:     "sessions",
		Short:   "List sessions, the latest first",
		Example: "  errand sessions --since 1d\n  errand sessions --workspace .",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if filter.Limit < 0 {
				return errors.New("--limit cannot be negative; 0 takes all")
			}
			selected, err := a.selection()
			if err != nil {
				return err
			}
			filter.Agent, filter.Workspace = selected.agent, selected.workspace
			host, err := a.openHost()
			if err != nil {
				return err
			}
			sessions, err := operate.Sessions(cmd.Context(), host, filter)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(sessions)
			}
			return printSessions(sessions)
		},
	}
	cmd.Flags().Var(recordTime{&filter.Since}, "since", "only sessions with a call since `WHEN`: an age (90m, 7d) or a date (2026-01-31)")
	cmd.Flags().IntVar(&filter.Limit, "limit", 50, "at most `N` sessions; 0 for all")
	return cmd
}

func printSessions(sessions []operate.Session) error {
	if len(sessions) == 0 {
		fmt.Fprintln(os.Stderr, "No sessions found.")
		return nil
	}
	const layout = "2006-01-02 15:04"
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "SESSION\tCLIENT\tAGENT\tSTARTED\tLAST CALL\tCALLS\tREFUSED\tFILES\tWORKSPACE")
	for _, s := range sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%d\t%d\t%s\n", plaintext.Line(s.ID), recordCell(s.Client), recordCell(s.Agent),
			s.Started.Format(layout), s.LastCall.Format(layout), s.Calls, s.Refused, s.ChangedFiles, plaintext.Line(s.Workspace))
	}
	return table.Flush()
}
