// Package client lets an agent runtime written in Go use a running `errand
// serve`: [Dial] it, [Client.Open] a session, and [Session.Call] tools.
//
// Two kinds of failure are kept apart. A call that is refused or fails has a
// [Result], which is for the model to read. An error is for the runtime, and says
// that the server, the connection or the session is gone or was misused. It is an
// [*sdk.Error], or the context's.
//
// A Client and its sessions are safe for concurrent use.
package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"net"
	"path/filepath"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/hostsocket"
	"github.com/errand/errand/internal/statedir"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// Client is a connection to a server.
type Client struct {
	conn *grpc.ClientConn
	host errandv1.HostClient
}

// Dial connects to the server on a socket. An empty path means the one in the
// state folder, where `errand serve` listens by default. A server that another
// user runs is refused, and is sent nothing.
func Dial(ctx context.Context, socket string) (_ *Client, err error) {
	if socket == "" {
		socket, err = defaultSocket()
	} else {
		socket, err = filepath.Abs(socket)
	}
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeUnavailable, "find errand's socket: %v", err)
	}
	conn, err := grpc.NewClient("passthrough:///errand",
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return hostsocket.Dial(ctx, socket) }),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithIdleTimeout(0), // dropping a quiet connection would close its sessions
		grpc.WithStaticStreamWindowSize(wire.Window),
		grpc.WithStaticConnWindowSize(wire.Window),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	)
	if err != nil {
		return nil, failure(ctx, err)
	}
	if _, err := grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{}); err != nil {
		conn.Close()
		if status.Code(err) == codes.Unavailable {
			return nil, unreachable(ctx, socket, err)
		}
		return nil, failure(ctx, err)
	}
	return &Client{conn: conn, host: errandv1.NewHostClient(conn)}, nil
}

func defaultSocket() (string, error) {
	dir, err := statedir.Path()
	return hostsocket.In(dir), err
}

// unreachable says why a server is unavailable. gRPC keeps only the text of a
// dialer's error, so this dials again to learn the cause.
func unreachable(ctx context.Context, socket string, err error) error {
	cause := hostsocket.Probe(ctx, socket)
	switch {
	case errors.Is(cause, hostsocket.ErrNoServer):
		return sdk.Errorf(sdk.CodeUnavailable, "no server answers on %s; start one with `errand serve`", socket)
	case cause != nil:
		err = cause
	}
	return sdk.Errorf(sdk.CodeUnavailable, "cannot connect to %s: %s", socket, status.Convert(err).Message())
}

// Close drops the connection, which closes the sessions that it opened. It does
// not wait for their commands to stop, as [Session.Close] does.
func (c *Client) Close() error { return c.conn.Close() }

// Host returns the protocol's own client, on the same connection.
func (c *Client) Host() errandv1.HostClient { return c.host }

// failure turns a gRPC status into an [*sdk.Error], and keeps nil.
func failure(ctx context.Context, err error) error {
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	s := status.Convert(err)
	for _, detail := range s.Details() {
		if e, ok := detail.(*errandv1.Error); ok {
			return errorFromProto(e)
		}
	}
	code := sdk.CodeUnavailable
	switch s.Code() {
	case codes.DeadlineExceeded: // the server can notice first
		return context.DeadlineExceeded
	case codes.PermissionDenied:
		code = sdk.CodeDenied
	case codes.ResourceExhausted:
		code = sdk.CodeTooLarge
	case codes.Internal:
		code = sdk.CodeInternal
	}
	return sdk.Errorf(code, "errand: %s", s.Message())
}

func errorFromProto(e *errandv1.Error) *sdk.Error {
	if e == nil {
		return nil
	}
	return &sdk.Error{Code: sdk.Code(e.GetCode()), Message: e.GetMessage(), RequestID: e.GetRequestId()}
}

// watch yields the messages of a stream, and then its error if it has one.
func watch[T any](ctx context.Context, open func(context.Context) (grpc.ServerStreamingClient[T], error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := open(ctx)
		for err == nil {
			var message *T
			message, err = stream.Recv()
			if err == nil && !yield(message, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, failure(ctx, err))
		}
	}
}
