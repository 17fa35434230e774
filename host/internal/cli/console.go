package cli

import "github.com/spf13/cobra"

func (a *app) consoleCommand() *cobra.Command {
	return group("console", "Sign in to the web console")
}
