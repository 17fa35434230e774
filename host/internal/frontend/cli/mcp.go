package cli

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/frontend/mcp"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
)

func (a *program) mcpCommand() *cobra.Command {
	var results string
	var options mcp.Options
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the agent's tools over MCP on stdio",
		Long: `Serve the agent's tools to one MCP client on stdin and stdout. The client starts
this itself; when it disconnects, all that it was running is stopped. Logs go to
stderr, and never hold a command or its output.`,
		Example: `  errand mcp --agent builder
  errand mcp --results text --result-bytes 30000`,
		Args: func(cmd *cobra.Command, args []string) error {
			if results != "structured" && results != "text" {
				return fmt.Errorf("--results is structured or text, not %q", results)
			}
			if size := options.Format.MaxBytes; size != 0 && size < gate.MinResultBytes {
				return fmt.Errorf("--result-bytes must be at least %d, or 0 for no limit", gate.MinResultBytes)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Format.TextOnly = results == "text"
			// A client that has gone must not kill the host before it has closed its rows.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
			host, session, err := a.openSession()
			if err != nil {
				return err
			}
			session.Announce()
			session.Warm(policy.CommandTool)
			stdin, restore := pollableStdin()
			defer restore()
			return mcp.Serve(cmd.Context(), host, session, options, stdin, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&results, "results", "structured", "the `form` of results: structured (JSON and text) or text")
	cmd.Flags().IntVar(&options.Format.MaxBytes, "result-bytes", 0, "keep each result within `N` bytes (default: no limit)")
	return cmd
}
