package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

func (a *program) grantsCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "grants",
		Short:             "List the remembered approvals, newest first",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, _ []string) error {
			selected, err := a.selection()
			if err != nil {
				return err
			}
			grants, err := c.AllGrants(ctx)
			if err != nil {
				return err
			}
			grants = slices.DeleteFunc(grants, func(g sdk.Grant) bool { return !selected.picks(g.Agent, g.Workspace) })
			if a.json {
				return printJSON(grants)
			}
			if len(grants) == 0 {
				fmt.Println("No approval is remembered.")
				return nil
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "ID\tSINCE\tSCOPE\tAGENT\tWORKSPACE\tCOVERS")
			for _, g := range grants {
				fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", plaintext.Line(g.ID), g.Created.Format(time.DateOnly), g.Scope,
					plaintext.Line(g.Agent), plaintext.Line(g.Workspace), plaintext.Line(g.Description))
			}
			return table.Flush()
		}),
	}
}

func (a *program) revokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke ID",
		Short:             "Forget a remembered approval",
		Args:              operands("ID"),
		ValidArgsFunction: a.completeApprovalIDs(grantIDs),
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, args []string) error {
			grant, err := c.FindGrant(ctx, args[0])
			if err != nil {
				return err
			}
			if err := a.requireSelected(grant.ID, grant.Agent, grant.Workspace); err != nil {
				return err
			}
			if err := c.Revoke(ctx, grant.ID); err != nil {
				return err
			}
			if a.json {
				return printJSON(grant)
			}
			fmt.Printf("Revoked %s: %s\n", plaintext.Line(grant.ID), plaintext.Line(grant.Description))
			return nil
		}),
	}
}

func grantIDs(ctx context.Context, c *approval.Client) (ids []cobra.Completion) {
	grants, _ := c.AllGrants(ctx) // a failure completes nothing
	for _, g := range grants {
		ids = append(ids, cobra.CompletionWithDesc(plaintext.Line(g.ID), plaintext.Line(g.Agent+" "+string(g.Scope))))
	}
	return ids
}
