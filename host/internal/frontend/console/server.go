// Package console serves the operator's web console on loopback: a page, which
// is embedded, and the JSON that it reads and posts. It decides nothing itself,
// and calls the same packages as the command line.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/state"
)

// Options say what a console shows, and where.
type Options struct {
	Host *app.Host
	// Address is a loopback address, with or without a port. It defaults to
	// 127.0.0.1, and the port to a free one.
	Address string
	// Logger may be nil.
	Logger hclog.Logger
}

// Server is a running console.
type Server struct {
	host    *app.Host
	log     hclog.Logger
	address netip.AddrPort
	auth    authenticator
	linger  time.Duration
	running context.Context
	stop    context.CancelFunc
	tasks   sync.WaitGroup
}

const (
	// transferTimeout bounds the reading of a request, and each write of a response.
	transferTimeout = 30 * time.Second
	// shutdownGrace is how long requests get to end, once they are canceled.
	shutdownGrace = 5 * time.Second
)

// Start serves the console until ctx ends or it is closed. It refuses an address
// that is not loopback, and a process that is itself a host's command.
func Start(ctx context.Context, opts Options) (*Server, error) {
	address, err := loopback(opts.Address)
	if err != nil {
		return nil, err
	}
	if err := state.RefuseUnderHost(opts.Host.StateDir(), "serve the console"); err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(address))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the console: %w; choose another address with --console", err)
	}
	s := &Server{host: opts.Host, log: opts.Logger, address: addrPort(listener.Addr()), linger: lingerTime}
	if s.log == nil {
		s.log = hclog.NewNullLogger()
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.running = ctx
	server := &http.Server{
		Handler:           s.guard(s.routes()),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ConnContext:       s.withPeer,
		ReadHeaderTimeout: transferTimeout,
		ReadTimeout:       transferTimeout,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10, // the cookies of every server on this address come along
		ErrorLog:          s.log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
	}
	s.tasks.Go(func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the console has stopped", "error", err)
		}
	})
	s.tasks.Go(func() {
		<-ctx.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
		defer cancel()
		_ = server.Shutdown(grace) // Close deals with whatever is left
		_ = server.Close()
	})
	return s, nil
}

// SignInURL returns the console's address with a fresh token, which signs one
// browser in and soon expires.
func (s *Server) SignInURL() string {
	return "http://" + s.address.String() + "/?token=" + s.auth.newToken()
}

// Close stops the console, and detaches its approvers. The host stays open.
func (s *Server) Close() {
	s.stop()
	s.tasks.Wait()
}

// loopback parses an address. It looks up no name, since the answer could be any address.
func loopback(address string) (netip.AddrPort, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = cmp.Or(strings.Trim(address, "[]"), "localhost"), "0"
	}
	if strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	parsed, err := netip.ParseAddrPort(net.JoinHostPort(host, port))
	if err != nil || !parsed.Addr().IsLoopback() {
		return parsed, fmt.Errorf("the console's address must be a loopback address such as 127.0.0.1:7070, not %q: "+
			"whoever reaches the console can run commands; from another machine, forward the port over SSH", address)
	}
	return parsed, nil
}

func addrPort(addr net.Addr) netip.AddrPort {
	a := addr.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}
