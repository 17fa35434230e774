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

// authServer makes a gRPC server that takes only requests with the host's
// token. Without that, any process of the same user could dial the plugin and
// skip the policy. It also counts the running handlers, so that close can wait.
type authServer struct {
	token string

	mu       sync.Mutex
	server   *grpc.Server
	closed   bool
	handlers sync.WaitGroup
}

func (a *authServer) newServer(options []grpc.ServerOption) *grpc.Server {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.server = grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(wire.MaxMessage),
		grpc.MaxSendMsgSize(wire.MaxMessage),
		grpc.StaticStreamWindowSize(wire.Window),
		grpc.StaticConnWindowSize(wire.Window),
		grpc.UnaryInterceptor(a.unary),
		grpc.StreamInterceptor(a.stream),
	)...)
	return a.server
}

func (a *authServer) unary(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	if err := a.authenticate(ctx); err != nil {
		return nil, err
	}
	defer a.handlers.Done()
	return handler(ctx, req)
}

func (a *authServer) stream(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	if err := a.authenticate(stream.Context()); err != nil {
		return err
	}
	defer a.handlers.Done()
	return handler(srv, stream)
}

// authenticate checks the token. If it returns nil, the caller must call handlers.Done.
func (a *authServer) authenticate(ctx context.Context) error {
	tokens := metadata.ValueFromIncomingContext(ctx, wire.TokenHeader)
	if len(tokens) != 1 || subtle.ConstantTimeCompare([]byte(tokens[0]), []byte(a.token)) != 1 {
		return status.Error(codes.Unauthenticated, "this plugin takes calls only from the host that started it")
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.closed {
		return status.Error(codes.Unavailable, "the plugin is shutting down")
	}
	a.handlers.Add(1)
	return nil
}

// close cancels every request and waits for its handler, which go-plugin's own
// shutdown does not.
func (a *authServer) close() {
	a.mu.Lock()
	a.closed = true
	server := a.server
	a.mu.Unlock()
	if server != nil {
		server.Stop()
	}
	a.handlers.Wait()
}
