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
	ctx  context.Context
	lost context.CancelFunc
}

// AuthType makes a connection the [credentials.AuthInfo] of its own requests.
func (*connection) AuthType() string { return "peer" }

func (c *connection) Close() error {
	c.lost()
	return c.Conn.Close()
}

func connectionOf(ctx context.Context) *connection {
	p, _ := peer.FromContext(ctx)
	return p.AuthInfo.(*connection)
}

// doorman examines each new connection. It adds no encryption, since what passes
// a Unix socket stays in the kernel.
type doorman struct {
	credentials.TransportCredentials
	server *server
}

func newDoorman(s *server) doorman { return doorman{insecure.NewCredentials(), s} }

func (d doorman) Clone() credentials.TransportCredentials { return d }

func (d doorman) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	c := &connection{Conn: raw}
	c.ctx, c.lost = context.WithCancel(d.server.connections)
	// gRPC's own Stop would wait for a peer that has yet to say anything.
	context.AfterFunc(c.ctx, func() { raw.Close() })
	if c.refusal = vet(raw, d.server.Host.StateDir()); c.refusal != nil {
		d.server.Logger.Warn("a connection was refused", "reason", c.refusal)
	}
	return c, c, nil
}

// admit runs before a request of any service is read.
func admit(ctx context.Context, _ *tap.Info) (context.Context, error) {
	return ctx, statusOf(connectionOf(ctx).refusal)
}
