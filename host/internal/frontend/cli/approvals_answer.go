package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

func (a *program) approveCommand() *cobra.Command {
	answer := sdk.Answer{Approve: true}
	var yes bool
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve a request",
		Long: `Approve a request. A call that waits for it runs; otherwise the same call runs
when it is made again. Any unique beginning of the id will do.

With --scope session or always, the approval is remembered for the request's
agent and workspace. What will be remembered is shown first.`,
		Example: `  errand approvals approve 3fa9
  errand approvals approve 3fa9 --scope always --widen`,
		Args:              operands("ID"),
		ValidArgsFunction: a.completeApprovalIDs(requestIDs),
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, args []string) error {
			p, err := a.findRequest(ctx, c, args[0])
			if err != nil {
				return err
			}
			if proposal := prompt.ToRemember(p, answer); proposal != nil {
				out := os.Stdout
				if a.json {
					out = os.Stderr
				}
				fmt.Fprintf(out, "%s\n  %s\n", prompt.Remembering(p, answer.Scope), plaintext.Line(proposal.Description))
				if !yes && isConversation(out) {
					if err := confirmSave(ctx, out); err != nil {
						return err
					}
				}
			}
			return a.sendAnswer(ctx, c, p.ID, answer)
		}),
	}
	cmd.Flags().StringVar((*string)(&answer.Scope), "scope", string(sdk.ScopeOnce), "how long it lasts, as a `SCOPE`: once, session or always")
	cmd.Flags().BoolVar(&answer.Widen, "widen", false, "remember the program and its subcommand with any arguments")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "remember without waiting for confirmation")
	scopes := []cobra.Completion{string(sdk.ScopeOnce), string(sdk.ScopeSession), string(sdk.ScopeAlways)}
	_ = cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions(scopes, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return cmd
}

// isConversation reports whether a person reads out, and types on stdin.
func isConversation(out *os.File) bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(out.Fd()))
}

func confirmSave(ctx context.Context, out *os.File) error {
	confirmed, err := prompt.Confirm(ctx, os.Stdin, out)
	if err == nil && !confirmed {
		return errors.New("nothing was saved, and the request still waits")
	}
	return err
}

func (a *program) denyCommand() *cobra.Command {
	var answer sdk.Answer
	cmd := &cobra.Command{
		Use:               "deny ID",
		Short:             "Deny a request",
		Example:           `  errand approvals deny 3fa9 --note 'Push to a branch, not to main.'`,
		Args:              operands("ID"),
		ValidArgsFunction: a.completeApprovalIDs(requestIDs),
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, args []string) error {
			p, err := a.findRequest(ctx, c, args[0])
			if err != nil {
				return err
			}
			return a.sendAnswer(ctx, c, p.ID, answer)
		}),
	}
	cmd.Flags().StringVar(&answer.Note, "note", "", "a `TEXT` for the model to read")
	return cmd
}

func (a *program) sendAnswer(ctx context.Context, c *approval.Client, id string, answer sdk.Answer) error {
	answer.Approver = approval.Operator("cli")
	grant, err := c.Answer(ctx, id, answer)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(struct {
			ID       string     `json:"id"`
			Approved bool       `json:"approved"`
			Grant    *sdk.Grant `json:"grant,omitempty"`
		}{id, answer.Approve, grant})
	}
	fmt.Println(prompt.Receipt(id, answer, grant))
	return nil
}
