package sdk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// shutdownGrace is how long canceled calls and Close have before the process exits.
const shutdownGrace = 3 * time.Second

// logger is made before go-plugin replaces os.Stderr.
var logger = hclog.New(&hclog.LoggerOptions{Output: os.Stderr, Level: hclog.Debug, JSONFormat: true})

// Logger returns the logger whose lines appear in the host's log. Keep inputs
// and output out of it above the debug level: clients show it to others than
// the operator.
func Logger() hclog.Logger { return logger }

// Serve offers p to the host that started this process, and exits the process
// when that host closes the plugin or dies. Call it from main, and print
// nothing to stdout before it.
//
// Run by hand or under a debugger with the argument --debug, it prints an
// `attach` line for the plugin's block, and serves hosts until it is interrupted.
func Serve(p Plugin) {
	var err error
	switch {
	case len(os.Args) == 2 && (os.Args[1] == "--debug" || os.Args[1] == "-debug"):
		err = serveForDebugging(p)
	case os.Getenv(wire.Handshake.MagicCookieKey) == wire.Handshake.MagicCookieValue:
		err = serve(p)
	default:
		fmt.Fprintf(os.Stderr, "This is the errand plugin %q, which errand starts by itself. See `errand plugin --help`.\n"+
			"To run it by hand or under a debugger, give it --debug.\n", p.Name)
		os.Exit(1)
	}
	if err != nil {
		logger.Error("cannot serve", "error", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(p Plugin) error {
	// Stdin is a pipe from the host: one line of token, then silence until the
	// host is gone.
	stdin := bufio.NewReader(pollableStdin())
	token, err := stdin.ReadString('\n')
	token = strings.TrimSpace(token)
	if err != nil || token == "" {
		return errors.New("the host sent no token on stdin")
	}

	// Unless SIGPIPE is caught, a log line to a dead host would end the
	// process half-way through its clean-up.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, stdin) // an error means the same as the end
		cancel()
	}()

	auth := &authServer{token: token}
	go func() {
		defer cancel()
		plugin.Serve(&plugin.ServeConfig{
			HandshakeConfig: wire.Handshake,
			Plugins:         plugin.PluginSet{wire.PluginKey: &services{plugin: p}},
			GRPCServer:      auth.newServer,
			Logger:          hclog.New(&hclog.LoggerOptions{Output: os.Stderr, Level: hclog.Warn, JSONFormat: true}),
		})
	}()
	<-ctx.Done()
	return p.shutDown(auth)
}

// shutDown cancels the calls, waits for them and calls Close.
func (p *Plugin) shutDown(auth *authServer) error {
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		auth.close()
		if p.Close != nil {
			p.Close()
		}
	}()
	select {
	case <-finished:
		return nil
	case <-time.After(shutdownGrace):
		return errors.New("a call did not stop when it was canceled")
	}
}

// services registers a Plugin's gRPC services with go-plugin.
type services struct {
	plugin.NetRPCUnsupportedPlugin
	plugin Plugin
}

func (s *services) GRPCServer(_ *plugin.GRPCBroker, registrar *grpc.Server) error {
	base := &server{plugin: s.plugin}
	pluginv1.RegisterPluginServer(registrar, base)
	if s.plugin.Approver != nil {
		pluginv1.RegisterApproverServer(registrar, &approverServer{base: base})
	}
	if s.plugin.History != nil {
		pluginv1.RegisterHistoryServer(registrar, &historyServer{base: base, history: s.plugin.History})
	}
	return nil
}

func (*services) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.New("this is the plugin's end of the connection")
}
