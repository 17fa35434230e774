package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

func (a *program) approvalsCommand() *cobra.Command {
	return group("approvals", "Answer calls that wait for approval",
		a.approvalsListCommand(), a.approvalsShowCommand(), a.approveCommand(), a.denyCommand(),
		a.approvalsWatchCommand(), a.grantsCommand(), a.revokeCommand())
}

// withApprovals makes a command's RunE of a function that needs the queue.
func (a *program) withApprovals(run func(ctx context.Context, c *approval.Client, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		host, err := a.openHost()
		if err != nil {
			return err
		}
		return run(cmd.Context(), host.Approvals(), args)
	}
}

func (a *program) approvalsListCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "Show the requests that wait, newest first",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, _ []string) error {
			selected, err := a.selection()
			if err != nil {
				return err
			}
			queue, err := c.List(ctx)
			if err != nil {
				return err
			}
			queue = slices.DeleteFunc(queue, func(r sdk.ApprovalRequest) bool { return !selected.picks(r.Agent, r.Workspace) })
			if a.json {
				return printJSON(queue)
			}
			if len(queue) == 0 {
				fmt.Println("No request is waiting.")
			}
			for i, p := range queue {
				if i > 0 {
					fmt.Println()
				}
				printRequest(p, false)
			}
			return nil
		}),
	}
}

func (a *program) approvalsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show one request whole, however long it is",
		Args:              operands("ID"),
		ValidArgsFunction: a.completeApprovalIDs(requestIDs),
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, args []string) error {
			p, err := a.findRequest(ctx, c, args[0])
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(p)
			}
			printRequest(p, true)
			return nil
		}),
	}
}

// findRequest returns the one waiting request whose id starts with prefix.
func (a *program) findRequest(ctx context.Context, c *approval.Client, prefix string) (sdk.ApprovalRequest, error) {
	request, err := c.Find(ctx, prefix)
	if err != nil {
		return request, err
	}
	return request, a.requireSelected(request.ID, request.Agent, request.Workspace)
}

func printRequest(p sdk.ApprovalRequest, whole bool) {
	style := prompt.StyleFor(os.Stdout)
	style.Whole = whole
	fmt.Print(prompt.Render(p, style))
	if whole && p.Exact != nil {
		fmt.Print("With --scope, it can be remembered as:\n", prompt.Proposals(p))
	}
	fmt.Printf("It expires in %s.\n", max(0, time.Until(p.Expires)).Round(time.Second))
}

// completeApprovalIDs completes a command's one argument from a list.
func (a *program) completeApprovalIDs(list func(context.Context, *approval.Client) []cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
		if host, err := a.openHost(); err == nil && len(args) == 0 {
			for _, id := range list(cmd.Context(), host.Approvals()) {
				if strings.HasPrefix(id, prefix) {
					ids = append(ids, id)
				}
			}
		}
		return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

// requestIDs describes each id by its agent and tool alone: completion scripts
// hand descriptions to the shell, which is no place for a model's text.
func requestIDs(ctx context.Context, c *approval.Client) (ids []cobra.Completion) {
	queue, _ := c.List(ctx) // a failure completes nothing
	for _, p := range queue {
		ids = append(ids, cobra.CompletionWithDesc(plaintext.Line(p.ID), plaintext.Line(p.Agent+" "+p.Tool)))
	}
	return ids
}
