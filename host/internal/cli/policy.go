package cli

import "github.com/spf13/cobra"

func (a *app) policyCommand() *cobra.Command {
	return group("policy", "Explain, test and improve the policy")
}
