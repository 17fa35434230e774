package pluginconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/errand/errand/internal/wire"
)

// Attach connects to a plugin that someone else runs, as under a debugger. The
// target is the `attach` value that the plugin printed.
//
// The plugin is never stopped, and may take as long as it likes. Only a
// canceled call, the end of a session and [Conn.Ping] are limited by timeout, for
// which zero means [DefaultTimeout].
func Attach(ctx context.Context, target string, timeout time.Duration) (*Conn, error) {
	const wayOut = "run it with --debug and use the `attach` line that it prints, or remove `attach` from its block"
	fields := strings.Split(target, wire.AttachSeparator)
	if len(fields) != 3 || fields[2] == "" {
		return nil, errors.New("its `attach` is not NETWORK|ADDRESS|TOKEN; " + wayOut)
	}
	network, address, token := fields[0], fields[1], fields[2]
	if err := requireLocal(network, address); err != nil {
		return nil, fmt.Errorf("it cannot be attached to: %w", err)
	}
	socket, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, fmt.Errorf("it cannot be attached to (%w); %s", err, wayOut)
	}
	a := &attachment{Conn: socket, done: make(chan struct{})}
	a.client, err = grpc.NewClient("passthrough:///plugin", append(dialOptions(token),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: 24 * time.Hour}), // it may be paused already
		grpc.WithContextDialer(a.dial),
	)...)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	a.client.Connect()
	conn := newConn(a, a.client, cmp.Or(timeout, DefaultTimeout))
	conn.attached = true
	return conn, nil
}

// requireLocal keeps tokens, inputs and the environment on this machine.
func requireLocal(network, address string) error {
	addrPort, err := netip.ParseAddrPort(address)
	loopback := err == nil && addrPort.Addr().IsLoopback()
	if network == "unix" || (network == "tcp" && loopback) {
		return nil
	}
	return fmt.Errorf("%.20s %.200q is neither a Unix socket nor a loopback address such as 127.0.0.1:PORT", network, address)
}

// attachment is the one connection to an attached plugin. When it closes, the
// plugin counts as ended.
type attachment struct {
	net.Conn
	client *grpc.ClientConn
	done   chan struct{}
	end    sync.Once
	cause  error
}

func (a *attachment) dial(ctx context.Context, _ string) (net.Conn, error) {
	select {
	case <-a.done:
		return nil, a.cause
	default:
		return a, ctx.Err()
	}
}

// Close is how gRPC reports that the connection has broken.
func (a *attachment) Close() error {
	a.abort(errors.New("it closed its connection"))
	return nil
}

func (a *attachment) abort(cause error) {
	a.end.Do(func() {
		a.cause = cause
		closeAll(a.Conn)
		close(a.done)
	})
}

func (a *attachment) close() {
	a.disconnect()
	closeAll(a.client)
}

func (a *attachment) disconnect()            { a.abort(errors.New("the host has detached from it")) }
func (*attachment) pid() int                 { return 0 }
func (a *attachment) ended() <-chan struct{} { return a.done }
func (a *attachment) exitError() error       { return a.cause }
