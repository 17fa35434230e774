package cli

import "github.com/spf13/cobra"

func (a *app) recordsCommand() *cobra.Command {
	return group("records", "Look through the record of calls")
}
