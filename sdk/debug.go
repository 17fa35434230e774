package sdk

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/errand/errand/internal/wire"
)

// serveForDebugging serves any host that knows the token, until a signal comes.
// It leaves go-plugin out, which would take over the terminal's output and let
// a host shut the process down.
func serveForDebugging(p Plugin) error {
	dir, err := os.MkdirTemp(wire.SocketParent(os.TempDir()), "errand-debug-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	socket := filepath.Join(dir, "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	auth := &authServer{token: rand.Text()}
	server := auth.newServer(nil)
	if err := (&services{plugin: p}).GRPCServer(nil, server); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Put this line in the block `plugin %q`, and hosts will call this process. Ctrl-C ends it.\n", p.Name)
	fmt.Printf("attach = %q\n", strings.Join([]string{"unix", socket, auth.token}, wire.AttachSeparator))

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return p.shutDown(auth)
	}
}
