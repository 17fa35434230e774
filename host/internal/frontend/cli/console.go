package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/frontend/browser"
	"github.com/errand/errand/host/internal/frontend/grpc"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/hostsocket"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/statedir"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk/client"
)

func (a *program) consoleCommand() *cobra.Command {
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
			dir, err := statedir.Path()
			if err != nil {
				return err
			}
			if err := state.RefuseUnderHost(dir, "sign in to the console"); err != nil {
				return err
			}
			if socket != "" {
				socket, err = config.Abs(socket)
				if err != nil {
					return err
				}
			}
			url, err := findSignInLink(cmd.Context(), dir, socket)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(serving{URL: url})
			}
			fmt.Println(plaintext.Line(url))
			if noBrowser {
				return nil
			}
			if err := browser.Open(url); err != nil {
				fmt.Fprintf(os.Stderr, "errand: no browser was opened (%s); open the link yourself\n", plaintext.Line(err.Error()))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&socket, "socket", "", "ask the server on the socket at `PATH` (default any on the state folder)")
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

// findSignInLink gets a link to the console from the server on socket, or, when
// that is empty, from any on the state folder.
func findSignInLink(ctx context.Context, stateDir, socket string) (string, error) {
	paths, where := []string{socket}, socket
	if socket == "" {
		paths, where = grpc.Sockets(stateDir), "the state folder "+stateDir
	}
	var failures []error
	for _, path := range paths {
		url, err := requestSignInLink(ctx, path)
		if err == nil {
			return url, nil
		} else if !errors.Is(err, hostsocket.ErrNoServer) { // one that died leaves its sign
			failures = append(failures, fmt.Errorf("the server on %s: %s", path, status.Convert(err).Message()))
		}
	}
	if failures == nil {
		return "", fmt.Errorf("no server is running on %s; start one with `errand serve`", where)
	}
	return "", errors.Join(failures...)
}

// signInTimeout bounds the wait for a server that is frozen.
const signInTimeout = 10 * time.Second

func requestSignInLink(ctx context.Context, socket string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	if err := hostsocket.Probe(ctx, socket); err != nil {
		return "", err
	}
	server, err := client.Dial(ctx, socket)
	if err != nil {
		return "", err
	}
	defer server.Close()
	response, err := server.Host().SignIn(ctx, &errandv1.SignInRequest{})
	return response.GetUrl(), err
}
