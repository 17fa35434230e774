package cli

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/errand/errand/internal/plaintext"
)

func (a *program) toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tools",
		Short: "List the tools that the agent is offered",
		Long: `List the tools that the agent is offered. With --json, each has its description
and its schemas.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, session, err := a.openSession()
			if err != nil {
				return err
			}
			tools := session.Tools(cmd.Context())
			if a.json {
				return printJSON(tools)
			}
			if len(tools) == 0 {
				fmt.Printf("The agent %q is offered no tools. See `errand agent update --help`.\n", session.Info().Agent)
				return nil
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "TOOL\tCAPABILITY\tDOES")
			for _, t := range tools {
				about := t.Title
				if about == "" {
					about = fmt.Sprintf("%.60s", t.Description)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\n", t.Name, plaintext.Line(t.Capability), plaintext.Line(about))
			}
			return table.Flush()
		},
	}
}
