// Package approval is the host's side of approvals. It puts calls before the
// plugin that has the approvals role, and reaches that plugin's queue for every
// front end.
package approval

import (
	"context"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// responseTimeout is how long the plugin may take over a request that waits for
// no person. Past it, the plugin counts as down.
const responseTimeout = 20 * time.Second

// Client reaches the plugin that has the approvals role. It is safe for
// concurrent use. Its errors are [*sdk.Error] values, or the context's.
type Client struct {
	connect  func(context.Context) (grpc.ClientConnInterface, error)
	stateDir string
}

// New returns a client that calls connect for each request, so that the plugin
// starts on first use and can be replaced.
func New(connect func(ctx context.Context) (grpc.ClientConnInterface, error), stateDir string) *Client {
	return &Client{connect: connect, stateDir: stateDir}
}

func (c *Client) approver(ctx context.Context) (pluginv1.ApproverClient, error) {
	conn, err := c.connect(ctx)
	if err != nil {
		return nil, failure(ctx, err)
	}
	return pluginv1.NewApproverClient(conn), nil
}

// invoke calls a unary method of the plugin.
func invoke[Req, Resp any](
	ctx context.Context, c *Client, method func(pluginv1.ApproverClient, context.Context, Req, ...grpc.CallOption) (Resp, error), req Req,
) (resp Resp, err error) {
	approver, err := c.approver(ctx)
	if err != nil {
		return resp, err
	}
	bounded, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	resp, err = method(approver, bounded, req)
	if err != nil {
		return resp, failure(ctx, err)
	}
	return resp, nil
}

// errNoQueue is what the methods of a queue give for an approver without one.
var errNoQueue error = &sdk.Error{
	Code:    sdk.CodeUnavailable,
	Message: "the plugin that has the approvals role keeps no queue: its requests are answered elsewhere (see `approvals` in `errand config show`)",
}

// failure turns an error of the connection or the plugin into the one to report.
func failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	s := status.Convert(err)
	switch s.Code() {
	case codes.NotFound:
		return sdk.Errorf(sdk.CodeNotFound, "%s", s.Message())
	case codes.InvalidArgument:
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s", s.Message())
	case codes.FailedPrecondition:
		return sdk.Errorf(sdk.CodeConflict, "%s", s.Message())
	case codes.Unimplemented:
		return errNoQueue
	case codes.DeadlineExceeded:
		return sdk.Errorf(sdk.CodeUnavailable, "approvals are unavailable: the plugin does not respond")
	case codes.Unavailable:
		return sdk.Errorf(sdk.CodeUnavailable, "approvals are unavailable: the plugin that has the approvals role is down (%s); try again", s.Message())
	}
	return sdk.Errorf(sdk.CodeUnavailable, "approvals are unavailable: %s", s.Message())
}
