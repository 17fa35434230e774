package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

func (a *program) approvalsWatchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "watch",
		Short: "Stay attached, and answer each request with one key",
		Long: `Stay attached as an approver, so that calls wait for your answer. Each request
is shown as it comes, with the keys that answer it.

Without a terminal, requests are only printed: answer them with "approve" and
"deny". With --json, each change prints the whole queue as one line.`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.withApprovals(func(ctx context.Context, c *approval.Client, _ []string) (err error) {
			switch {
			case a.json:
				err = c.Watch(ctx, printQueueLine)
			case isConversation(os.Stdout):
				err = prompt.Watch(ctx, c, os.Stdin, os.Stdout)
			default:
				err = c.Watch(ctx, printArrivals())
			}
			if ctx.Err() != nil {
				return nil // a signal is how a watch ends
			}
			return err
		}),
	}
}

func printQueueLine(queue []sdk.ApprovalRequest) error {
	line, err := json.Marshal(queue)
	if err == nil {
		_, err = fmt.Printf("%s\n", plaintext.JSON(line))
	}
	return err
}

// printArrivals returns a function that prints the requests which are new to it.
func printArrivals() func([]sdk.ApprovalRequest) error {
	var known map[string]bool
	return func(queue []sdk.ApprovalRequest) error {
		if known == nil {
			fmt.Println("Waiting for requests. Answer them with `errand approvals approve ID` or `deny ID`.")
		}
		current := map[string]bool{}
		for i := len(queue) - 1; i >= 0; i-- {
			current[queue[i].ID] = true
			if !known[queue[i].ID] {
				fmt.Println()
				printRequest(queue[i], false)
			}
		}
		known = current
		return nil
	}
}
