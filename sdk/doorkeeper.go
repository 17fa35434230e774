package sdk

import (
	"context"
	"crypto/subtle"
	"sync"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/wire"
)

// doorkeeper admits only requests that carry the host's token, and knows when
// the last of them has ended. Without it, any process of the same user could
// dial the plugin and skip the policy.
type doorkeeper struct {
	token string

	mu     sync.Mutex
	server *grpc.Server
	closed bool
	inside sync.WaitGroup
}

func (d *doorkeeper) newServer(options []grpc.ServerOption) *grpc.Server {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.server = grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(wire.MaxMessage),
		grpc.MaxSendMsgSize(wire.MaxMessage),
		grpc.StaticStreamWindowSize(wire.Window),
		grpc.StaticConnWindowSize(wire.Window),
		grpc.UnaryInterceptor(d.unary),
		grpc.StreamInterceptor(d.stream),
	)...)
	return d.server
}

func (d *doorkeeper) unary(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := d.admit(ctx); err != nil {
		return nil, err
	}
	defer d.inside.Done()
	return handler(ctx, req)
}

func (d *doorkeeper) stream(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if err := d.admit(stream.Context()); err != nil {
		return err
	}
	defer d.inside.Done()
	return handler(srv, stream)
}

func (d *doorkeeper) admit(ctx context.Context) error {
	tokens := metadata.ValueFromIncomingContext(ctx, wire.TokenHeader)
	if len(tokens) != 1 || subtle.ConstantTimeCompare([]byte(tokens[0]), []byte(d.token)) != 1 {
		return status.Error(codes.Unauthenticated, "this plugin takes calls only from the host that started it")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return status.Error(codes.Unavailable, "the plugin is shutting down")
	}
	d.inside.Add(1)
	return nil
}

// close cancels every request and waits for its handler, which go-plugin's own
// shutdown does not.
func (d *doorkeeper) close() {
	d.mu.Lock()
	d.closed = true
	server := d.server
	d.mu.Unlock()
	if server != nil {
		server.Stop()
	}
	d.inside.Wait()
}
