package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// noSuchTool is a name that no tool can have.
const noSuchTool = "no such tool"

var errStreamEnded = errors.New("it ended the stream")

// stream is a Call stream without the host's pooling and retries, which would hide faults.
type stream struct {
	subject *subject
	ctx     context.Context
	rpc     pluginv1.Plugin_CallClient
	err     error // of opening it
}

// open returns a stream that ends with ctx.
func (s *subject) open(ctx context.Context) *stream {
	rpc, err := pluginv1.NewPluginClient(s.conn.GRPC()).Call(ctx)
	return &stream{subject: s, ctx: ctx, rpc: rpc, err: err}
}

// send leaves errors to the next receive, which knows their cause.
func (c *stream) send(req *pluginv1.CallRequest) {
	if c.err == nil {
		_ = c.rpc.Send(req)
	}
}

func (c *stream) receive() (*pluginv1.CallResponse, error) {
	if c.err != nil {
		return nil, c.err
	}
	return c.rpc.Recv()
}

func (c *stream) askForPlan(tool string, input []byte) {
	c.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Plan{Plan: &pluginv1.PlanRequest{
		CallId: "verify", Tool: tool, Input: input, Session: c.subject.session(), WantPreview: true,
		Execution: &pluginv1.Execution{OutputBytes: 64 << 10},
	}}})
}

func (c *stream) plan(tool string, input []byte) (*pluginv1.Plan, error) {
	c.askForPlan(tool, input)
	response, err := c.receive()
	if err != nil {
		return nil, c.subject.explain(c.ctx, err)
	}
	if response.GetPlan() == nil {
		return nil, fmt.Errorf("it sent {%.200s} where a plan was due", response)
	}
	return response.GetPlan(), nil
}

// planAny plans the first tool, for checks that care only that an answer comes.
func (c *stream) planAny() error {
	tool := c.subject.description.GetTools()[0]
	_, err := c.plan(tool.GetName(), sample(parseSchema(tool.GetInputSchema())))
	return err
}

// explain words gRPC's error as a clause about the plugin.
func (s *subject) explain(ctx context.Context, err error) error {
	if errors.Is(err, io.EOF) {
		return errStreamEnded
	}
	failure := status.Convert(err)
	if failure.Code() == codes.Unavailable || failure.Code() == codes.DeadlineExceeded {
		// gRPC knows of an exit or a deadline a moment before we do.
		select {
		case <-s.conn.Done():
			return s.conn.Err()
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("it broke off with %s: %.300s", failure.Code(), failure.Message())
}
