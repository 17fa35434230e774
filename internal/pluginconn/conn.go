// Package pluginconn is the host's end of a plugin: it starts the binary and
// speaks the protocol. The host and package plugintest share it, so that tests
// meet a plugin exactly as the host does. Plugins do not import it.
package pluginconn

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

const (
	// DefaultTimeout is the [Options.Timeout] of the host.
	DefaultTimeout = 10 * time.Second
	// closeTimeout backs up go-plugin's shutdown, which a frozen plugin blocks.
	closeTimeout = 3 * time.Second
)

// Options say which plugin to start, and how.
type Options struct {
	// Path is the plugin's binary.
	Path string
	// Env is added to this process's environment.
	Env []string
	// SocketDir is where the plugin's socket is, in a folder of its own, until
	// Start returns. If it is empty or unfit, the temporary folder serves.
	SocketDir string
	// Logger gets the plugin's log. Nil discards it.
	Logger hclog.Logger
	// Timeout is how long the plugin may take over anything but a run: to
	// start, to plan, to answer a health check. Zero means [DefaultTimeout].
	Timeout time.Duration
}

// Conn is a running plugin. It is safe for concurrent use. Its errors call the
// plugin "it", as in "it exited (exit status 2)", so callers name the plugin first.
type Conn struct {
	peer     peer
	grpc     *grpc.ClientConn
	rpc      pluginv1.PluginClient
	timeout  time.Duration
	attached bool // it may be stopped at a breakpoint, so it gets no time limits

	mu       sync.Mutex
	idle     []*stream
	active   map[*stream]time.Time // to its deadline, or zero for none
	requests int                   // in flight, besides calls
	watching bool
}

// peer is the far end of a Conn: a process of ours, or a connection to another's.
type peer interface {
	pid() int
	// ended is closed once the plugin is out of reach, and exitError then says why.
	ended() <-chan struct{}
	exitError() error
	// disconnect tells the plugin that the host is gone, and does not wait.
	disconnect()
	// close stops the plugin in good order, and waits for it.
	close()
	// abort ends the plugin or the connection at once. The cause is for exitError.
	abort(cause error)
}

func newConn(p peer, conn *grpc.ClientConn, timeout time.Duration) *Conn {
	return &Conn{peer: p, grpc: conn, rpc: pluginv1.NewPluginClient(conn), timeout: timeout, active: map[*stream]time.Time{}}
}

// child is a process that has completed the handshake.
type child struct {
	*process
	client *plugin.Client
}

func (c child) pid() int               { return c.cmd.Process.Pid }
func (c child) ended() <-chan struct{} { return c.done }

func (c child) close() {
	c.setCause(errors.New("it was stopped"))
	force := time.AfterFunc(closeTimeout, func() { c.abort(nil) })
	defer force.Stop()
	c.disconnect()
	c.client.Kill()
	<-c.done
}

// Start starts a plugin and connects to it. The plugin ends with [Conn.Close],
// or with this process.
func Start(ctx context.Context, opts Options) (*Conn, error) {
	if opts.Logger == nil {
		opts.Logger = hclog.NewNullLogger()
	}
	if opts.Timeout == 0 {
		opts.Timeout = DefaultTimeout
	}
	token := rand.Text()
	proc := newProcess(opts, token)
	var socketDir string
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: wire.SocketParent(opts.SocketDir, os.TempDir())},
		RunnerFunc: func(_ hclog.Logger, cmd *exec.Cmd, dir string) (runner.Runner, error) {
			proc.cmd.Env, socketDir = append(proc.cmd.Env, cmd.Env...), dir
			return proc, nil
		},
		StartTimeout:        opts.Timeout,
		Logger:              hclog.NewNullLogger(), // its lines repeat the errors returned here
		PluginLogBufferSize: 16,                    // unused, since logReader reads stderr
		SyncStdout:          printWriter{opts.Logger},
		SyncStderr:          printWriter{opts.Logger},
		GRPCDialOptions:     dialOptions(token),
	})
	// The socket is removed once the host has connected, so that nobody else can
	// dial it and a killed plugin leaves nothing behind.
	defer func() { _ = os.RemoveAll(socketDir) }()

	// The time-out covers the connection too, which go-plugin's does not.
	ctx, cancel := context.WithTimeoutCause(ctx, opts.Timeout, fmt.Errorf("it did not start within %s", opts.Timeout))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { proc.abort(context.Cause(ctx)) })
	protocol, err := client.Client()
	if !stop() {
		err = context.Cause(ctx)
	} else if err != nil {
		err = proc.explainStart(err)
	}
	if err != nil {
		proc.abort(err)
		client.Kill()
		return nil, err
	}
	return newConn(child{proc, client}, protocol.(*plugin.GRPCClient).Conn, opts.Timeout), nil
}

func dialOptions(token string) []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithPerRPCCredentials(tokenCredentials(token)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(wire.MaxMessage)),
		grpc.WithStaticStreamWindowSize(wire.Window),
		grpc.WithStaticConnWindowSize(wire.Window),
		grpc.WithIdleTimeout(0), // the socket is gone, so there is no dialing again
		grpc.WithDisableRetry(),
	}
}

// Describe asks what the plugin offers.
func (c *Conn) Describe(ctx context.Context) (*pluginv1.DescribeResponse, error) {
	return unary(ctx, c, c.rpc.Describe, &pluginv1.DescribeRequest{})
}

// Configure gives the plugin its configuration.
func (c *Conn) Configure(ctx context.Context, req *pluginv1.ConfigureRequest) error {
	response, err := unary(ctx, c, c.rpc.Configure, req)
	if refusal := response.GetError(); refusal != nil {
		return fmt.Errorf("it refused its configuration: %s", refusal.GetMessage())
	}
	return err
}

// EndSession tells the plugin that a session is over.
func (c *Conn) EndSession(ctx context.Context, id string) error {
	ctx, cancel := c.withTimeout(ctx) // a breakpoint must not keep the host from exiting
	defer cancel()
	_, err := unary(ctx, c, c.rpc.EndSession, &pluginv1.EndSessionRequest{SessionId: id})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}

// Diagnose asks the plugin about what it depends on.
func (c *Conn) Diagnose(ctx context.Context, req *pluginv1.DiagnoseRequest) ([]*pluginv1.Finding, error) {
	response, err := unary(ctx, c, c.rpc.Diagnose, req)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	return response.GetFindings(), err
}

func unary[Req, Resp any](ctx context.Context, c *Conn, method func(context.Context, *Req, ...grpc.CallOption) (*Resp, error), req *Req) (*Resp, error) {
	if !c.attached {
		var cancel context.CancelFunc
		ctx, cancel = c.withTimeout(ctx)
		defer cancel()
	}
	defer c.watchRequest()()
	response, err := method(ctx, req)
	if err != nil {
		return nil, c.explain(ctx, err)
	}
	return response, nil
}

func (c *Conn) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.timeout, fmt.Errorf("it did not answer within %s", c.timeout))
}

// explain replaces a gRPC error with one that says what happened to the plugin.
func (c *Conn) explain(ctx context.Context, err error) error {
	if status.Code(err) == codes.DeadlineExceeded {
		// The plugin's copy of a deadline can pass a moment before ours.
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	switch s := status.Convert(err); s.Code() {
	case codes.Unavailable:
		// The connection breaks a moment before the exit is known. A plugin that
		// lives on without it cannot be reached again.
		select {
		case <-c.Done():
		case <-time.After(time.Second):
			c.peer.abort(errors.New("it closed its connection"))
			<-c.Done()
		}
		return c.Err()
	case codes.Unauthenticated:
		return fmt.Errorf("it refused the host's token: %s", s.Message())
	case codes.Unimplemented:
		return fmt.Errorf("it lacks a part of errand's protocol (%s): %w", s.Message(), errors.ErrUnsupported)
	default:
		return fmt.Errorf("it broke off: %s", s.Message())
	}
}

// GRPC returns the connection, for the plugin's other services.
func (c *Conn) GRPC() grpc.ClientConnInterface { return watched{c} }

// PID returns the id of the plugin's process, or 0 for an attached one.
func (c *Conn) PID() int { return c.peer.pid() }

// Done is closed when the plugin's process has ended, or the connection to an
// attached one.
func (c *Conn) Done() <-chan struct{} { return c.peer.ended() }

// Err says why the plugin ended. It is nil while the plugin runs.
func (c *Conn) Err() error {
	select {
	case <-c.Done():
		return c.peer.exitError()
	default:
		return nil
	}
}

// HangUp closes the plugin's stdin and does no more, which is all that a plugin
// is sure to see of a host's death. Close must still be called.
func (c *Conn) HangUp() { c.peer.disconnect() }

// Close stops the plugin, by force if need be, and waits until it is gone. It
// also releases a plugin that has ended by itself. An attached one runs on.
func (c *Conn) Close() { c.peer.close() }
