// Package grpc offers errand.v1.Host on a private Unix socket. It turns
// requests into calls of the gate and of the approval queue, and keeps slow
// clients from holding either up.
package grpc

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
)

const (
	// maxRequest leaves room for the gate to answer an oversized input itself.
	maxRequest = 2 * gate.MaxInput
	// maxStreams bounds the requests that a connection has open, and with them
	// the results that a client can leave unread.
	maxStreams = 1024
	// shutdownGrace is how long clients get to read their last results.
	shutdownGrace = time.Second
)

// Options say what a server offers.
type Options struct {
	Host *app.Host
	// Defaults fill in what a client's session options leave empty.
	Defaults app.SessionOptions
	// SignInURL makes a link to the console. It is nil when that is off.
	SignInURL func() string
	Logger    hclog.Logger
}

type server struct {
	errandv1.UnimplementedHostServer
	Options

	serving     context.Context // ends when the shutdown begins
	connections context.Context // ends when clients are cut off
	calls       sync.Map        // call id to its context.CancelFunc
	events      eventHub

	mu       sync.Mutex // no session opens once serving has ended
	sessions sync.WaitGroup
}

// Serve serves until ctx ends. It then removes the socket, and returns when its
// sessions have closed, whatever their clients do.
func Serve(ctx context.Context, socket *Socket, opts Options) error {
	s := &server{Options: opts}
	var stop, cutOff context.CancelFunc
	s.serving, stop = context.WithCancel(ctx)
	s.connections, cutOff = context.WithCancel(context.WithoutCancel(ctx))
	defer cutOff()

	rpc := grpc.NewServer(
		grpc.Creds(newPeerCredentials(s)), grpc.InTapHandle(authorize),
		grpc.MaxRecvMsgSize(maxRequest), grpc.MaxConcurrentStreams(maxStreams),
		grpc.StaticStreamWindowSize(wire.Window), grpc.StaticConnWindowSize(wire.Window),
	)
	errandv1.RegisterHostServer(rpc, s)
	status := health.NewServer()
	status.SetServingStatus(errandv1.Host_ServiceDesc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(rpc, status)
	reflection.Register(rpc)

	var running sync.WaitGroup
	var err error
	running.Go(func() {
		failure := rpc.Serve(socket)
		if s.serving.Err() == nil {
			err = failure
		}
		stop()
	})
	<-s.serving.Done()

	status.Shutdown()
	running.Go(rpc.GracefulStop) // which first closes the socket
	s.mu.Lock()
	s.sessions.Wait()
	s.mu.Unlock()
	defer time.AfterFunc(shutdownGrace, cutOff).Stop()
	running.Wait()
	return err
}
