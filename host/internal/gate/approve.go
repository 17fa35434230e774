package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// getApproval returns nil once an approver has allowed exactly what the call
// would now do. Files and the configuration can change while a person decides,
// so the call is prepared again after each approval, and asks again if it differs.
func (c *call) getApproval(ctx context.Context) error {
	// A preview can cost a diff of a large file, so the first plan had none.
	if err := c.prepare(ctx, true); err != nil {
		return err
	}
	for c.verdict.Decision == policy.Ask {
		shown := c.approvalRequest()
		if err := c.ask(ctx, shown); err != nil {
			return err
		}
		if err := c.prepare(ctx, true); err != nil {
			return err
		}
		if c.approvalRequest().Fingerprint == shown.Fingerprint {
			break
		}
	}
	return nil
}

// approvalRequest describes the planned call to an approver.
func (c *call) approvalRequest() sdk.ApprovalRequest {
	request := approval.NewRequest(c.target.Session, c.Tool, c.Input, c.verdict, c.target.ApprovalTimeout)
	request.CallID = c.CallID
	request.Preview = c.planned.Plan.Preview

	// The same write replaces something else once the file has changed, and only
	// the preview shows that.
	writes := slices.ContainsFunc(c.planned.Plan.Effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindWrite })
	if writes {
		bound := fmt.Appendf(nil, "%s %q %s", request.Fingerprint, request.Preview.Title, request.Preview.Body)
		request.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(bound))
	}
	return request
}

// ask returns nil if the request is approved.
func (c *call) ask(ctx context.Context, request sdk.ApprovalRequest) (err error) {
	request = c.maskRequest(ctx, request)
	c.release() // a call that waits for a person holds up no other
	opts := c.Approval
	if c.LimitWait {
		opts.MaxWait = c.target.ApprovalWait
	}
	c.outcome, err = c.gate.Approver.Ask(ctx, request, opts)
	if err != nil {
		return err
	}
	return c.outcome.Err(c.maskedVerdict().Message())
}
