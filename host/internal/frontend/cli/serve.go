package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/frontend/console"
	"github.com/errand/errand/host/internal/frontend/grpc"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/hostsocket"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) serveCommand() *cobra.Command {
	var socket, address string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve gRPC and the web console",
		Long: `Serve errand.v1.Host to agent runtimes on a private Unix socket, and the web
console on loopback. The link on stdout signs one browser in to the console, and
soon expires; "errand console" gives another. --agent and --workspace are the
defaults of the sessions that clients open.

Ctrl-C or SIGTERM stops all running commands and removes the socket.`,
		Example: `  errand serve
  errand serve --socket /run/user/1000/errand.sock --console off`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), socket, address) },
	}
	cmd.Flags().StringVar(&socket, "socket", "", "listen on the socket at `PATH` (default errand.sock in the state folder)")
	cmd.Flags().StringVar(&address, "console", "", "serve the console on this loopback `ADDRESS`, or \"off\" (default 127.0.0.1, on a free port)")
	return cmd
}

func (a *program) serve(ctx context.Context, path, address string) error {
	// Whoever read the link may have closed stdout, or stderr.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	hostOpts, err := a.hostOptions()
	if err != nil {
		return err
	}
	socket, err := listen(ctx, hostOpts.StateDir, path)
	if err != nil {
		return err
	}
	defer socket.Close()
	host, err := a.openHost()
	if err != nil {
		return err
	}
	// This also makes the process known as a host, before it runs anything.
	if _, err := host.Record(); err != nil {
		return err
	}
	opts := grpc.Options{Host: host, Defaults: a.sessionOptions(), Logger: hostOpts.Logger}
	// A mistyped agent or workspace is reported to the operator now, and not to a client later.
	if a.agent != "" || a.workspace != "" {
		session, err := host.OpenSession(opts.Defaults)
		if err != nil {
			return err
		}
		session.Close()
	}

	ready := serving{Socket: socket.Path}
	if address != "off" {
		pages, err := console.Start(ctx, console.Options{Host: host, Address: address, Logger: opts.Logger})
		if err != nil {
			return err
		}
		defer pages.Close()
		opts.SignInURL, ready.URL = pages.SignInURL, pages.SignInURL()
	}
	a.announce(ready)
	return grpc.Serve(ctx, socket, opts)
}

func listen(ctx context.Context, stateDir, path string) (_ *grpc.Socket, err error) {
	// An agent's command that started a server could read the console's sign-in link.
	if err := state.RefuseUnderHost(stateDir, "start a server"); err != nil {
		return nil, err
	}
	if err := state.Ensure(stateDir); err != nil {
		return nil, err
	}
	if path == "" {
		return grpc.Listen(ctx, stateDir, hostsocket.In(stateDir))
	}
	path, err = config.Abs(path)
	if err != nil {
		return nil, err
	}
	return grpc.Listen(ctx, stateDir, path)
}

// serving is what --json prints.
type serving struct {
	Socket string `json:"socket,omitempty"`
	URL    string `json:"url,omitempty"`
}

// announce keeps the link off stderr, which is the log.
func (a *program) announce(ready serving) {
	if a.json {
		_ = printJSON(ready) // serving needs no stdout
		return
	}
	fmt.Fprintf(os.Stderr, "errand: serving gRPC on %s\n", plaintext.Line(ready.Socket))
	if ready.URL != "" {
		fmt.Fprintln(os.Stderr, "errand: the link on stdout signs in to the console once; `errand console` gives another")
		fmt.Println(ready.URL)
	}
}
