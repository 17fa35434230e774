package cli

import "github.com/spf13/cobra"

func (a *app) pluginCommand() *cobra.Command {
	return group("plugin", "List, make, verify and install plugins")
}
