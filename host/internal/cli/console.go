package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/browser"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/grpcserver"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/host/internal/visible"
)

func (a *app) consoleCommand() *cobra.Command {
	var socket string
	var noBrowser bool
	cmd := &cobra.Command{
		Use:   "console",
		Short: "Sign in to the web console",
		Long: `Get a link to the console from the running "errand serve", print it, and open it
in the browser ($BROWSER, else the system's). The link works once and soon
expires. Until the browser has used it, it shows in the list of processes; with
--no-browser or --json it is only printed.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := state.Dir()
			if err != nil {
				return err
			}
			if err := state.RefuseUnderHost(dir, "sign in to the console"); err != nil {
				return err
			}
			if socket != "" {
				if socket, err = config.Abs(socket); err != nil {
					return err
				}
			}
			url, err := grpcserver.RequestSignIn(cmd.Context(), dir, socket)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(serving{URL: url})
			}
			fmt.Println(visible.Line(url))
			if noBrowser {
				return nil
			}
			if err := browser.Open(url); err != nil {
				fmt.Fprintf(os.Stderr, "errand: no browser was opened (%s); open the link yourself\n", visible.Line(err.Error()))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&socket, "socket", "", "ask the server on the socket at `PATH` (default any on the state folder)")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}
