package pluginconn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
)

// watch runs while calls are in flight. It fails those that are overdue, and
// kills a plugin that has frozen. One ticker for all of them spares each call
// a timer of its own.
func (c *Conn) watch() {
	ticker := time.NewTicker(c.timeout / 10)
	defer ticker.Stop()
	for {
		select {
		case <-c.Done():
			return
		case <-ticker.C:
		}
		if !c.failOverdue() {
			return
		}
		if !c.attached && c.Ping(context.Background()) != nil {
			return
		}
	}
}

// failOverdue fails the overdue calls, and reports whether any call is in flight.
func (c *Conn) failOverdue() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for s, deadline := range c.active {
		if !deadline.IsZero() && time.Now().After(deadline) {
			s.cancel(fmt.Errorf("it did not answer within %s", c.timeout))
		}
	}
	c.watching = len(c.active) > 0 || c.requests > 0
	return c.watching
}

// watchRequest keeps the watch going until done is called. A plugin that only
// timed out, and was not killed, would never be replaced.
func (c *Conn) watchRequest() (done func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests++
	if !c.watching {
		c.watching = true
		go c.watch()
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.requests--
	}
}

// watched is the connection for the plugin's other services. It keeps the health
// checks going while a request is in flight.
type watched struct{ *Conn }

func (w watched) Invoke(ctx context.Context, method string, req, reply any, opts ...grpc.CallOption) error {
	defer w.watchRequest()()
	return w.grpc.Invoke(ctx, method, req, reply, opts...)
}

func (w watched) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, opts ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := w.grpc.NewStream(ctx, desc, method, opts...)
	if err == nil {
		context.AfterFunc(stream.Context(), w.watchRequest())
	}
	return stream, err
}

func (c *Conn) setDeadline(s *stream, deadline time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.active[s]; ok {
		c.active[s] = deadline
	}
}

// Ping checks that the plugin still answers, and kills it if not, unless it is attached.
func (c *Conn) Ping(ctx context.Context) error {
	// One missed check proves nothing: if the host itself was suspended, it wakes
	// up past the deadline.
	for range 2 {
		attempt, cancel := context.WithTimeout(ctx, c.timeout*2/5)
		_, err := grpc_health_v1.NewHealthClient(c.grpc).Check(attempt, &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
		cancel()
		code := status.Code(err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case code == codes.Unavailable:
			return c.explain(ctx, err)
		case code != codes.DeadlineExceeded:
			return nil // any answer is a sign of life
		}
	}
	if c.attached {
		return errors.New("it does not answer, and may be stopped at a breakpoint")
	}
	c.peer.abort(errors.New("it stopped answering, and was killed"))
	<-c.Done()
	return c.Err()
}
