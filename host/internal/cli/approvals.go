package cli

import "github.com/spf13/cobra"

func (a *app) approvalsCommand() *cobra.Command {
	return group("approvals", "Answer calls that wait for approval")
}
