package grpc

import (
	"context"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/tap"
)

// connection is a client's connection, with what the kernel said of its peer.
type connection struct {
	net.Conn
	// refusal is what every request gets, or nil. Hanging up would leave the
	// client with no reason to show.
	refusal error
	// ctx ends with the connection.
	ctx    context.Context
	cancel context.CancelFunc
}

// AuthType makes a connection the [credentials.AuthInfo] of its own requests.
func (*connection) AuthType() string { return "peer" }

func (c *connection) Close() error {
	c.cancel()
	return c.Conn.Close()
}

func connectionOf(ctx context.Context) *connection {
	p, _ := peer.FromContext(ctx)
	return p.AuthInfo.(*connection)
}

// peerCredentials checks who made each new connection. It adds no encryption, since what passes
// a Unix socket stays in the kernel.
type peerCredentials struct {
	credentials.TransportCredentials
	server *server
}

func newPeerCredentials(s *server) peerCredentials {
	return peerCredentials{insecure.NewCredentials(), s}
}

func (p peerCredentials) Clone() credentials.TransportCredentials { return p }

func (p peerCredentials) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	c := &connection{Conn: raw}
	c.ctx, c.cancel = context.WithCancel(p.server.connections)
	// gRPC's own Stop would wait for a peer that has yet to say anything.
	context.AfterFunc(c.ctx, func() { raw.Close() })
	c.refusal = checkPeer(raw, p.server.Host.StateDir())
	if c.refusal != nil {
		p.server.Logger.Warn("a connection was refused", "reason", c.refusal)
	}
	return c, c, nil
}

// authorize fails each request of a refused connection, for any service, before it is read.
func authorize(ctx context.Context, _ *tap.Info) (context.Context, error) {
	return ctx, statusOf(connectionOf(ctx).refusal)
}
