package client

import (
	"context"
	"io"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// CallOption adjusts one call.
type CallOption func(*call)

type call struct {
	client         *Client
	request        *errandv1.CallRequest
	stdout, stderr io.Writer
	approver       func(context.Context, *errandv1.ApprovalRequest) sdk.Answer
}

// WithOutput copies a command's raw output to the writers as it comes, from the
// calling goroutine. Either may be nil. Their errors are ignored.
func WithOutput(stdout, stderr io.Writer) CallOption {
	return func(c *call) { c.request.StreamOutput, c.stdout, c.stderr = true, stdout, stderr }
}

func (c *call) write(output *errandv1.Output) {
	w := c.stdout
	if output.GetStream() == errandv1.Stream_STREAM_STDERR {
		w = c.stderr
	}
	if w != nil {
		_, _ = w.Write(output.GetData()) // a command is not stopped for printing
	}
}

// WithApprovalWait bounds the wait for an approver, after which the result is
// `approval_required`. Without it, a call waits while an approver is attached,
// until its request expires.
func WithApprovalWait(wait time.Duration) CallOption {
	return func(c *call) { c.request.ApprovalWait = durationpb.New(wait) }
}

// WithApprover has ask put the call before a person, should the policy ask. It
// runs on a goroutine of its own. Its context ends when the answer is no longer
// wanted, as when the operator has answered elsewhere.
func WithApprover(ask func(ctx context.Context, request *errandv1.ApprovalRequest) sdk.Answer) CallOption {
	return func(c *call) { c.request.Attended, c.approver = true, ask }
}

func (c *call) ask(ctx context.Context, request *errandv1.ApprovalRequest, fail func(error)) (dismiss func()) {
	if c.approver == nil {
		return func() {}
	}
	ctx, dismiss = context.WithCancel(ctx)
	go func() {
		answer := c.approver(ctx, request)
		_, err := c.client.Answer(ctx, request.GetId(), answer)
		if err == nil || ctx.Err() != nil {
			return
		}
		// Unless someone else was first, the call would wait in vain.
		if code := sdk.AsError(err).Code; code != sdk.CodeNotFound && code != sdk.CodeConflict {
			fail(err)
		}
	}()
	return dismiss
}
