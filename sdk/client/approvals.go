package client

import (
	"context"
	"iter"

	"google.golang.org/grpc"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// Approvals returns the requests that wait for an answer, newest first, from
// every host that shares the server's state folder.
func (c *Client) Approvals(ctx context.Context) ([]*errandv1.ApprovalRequest, error) {
	response, err := c.host.ListApprovals(ctx, &errandv1.ListApprovalsRequest{})
	return response.GetRequests(), failure(ctx, err)
}

// WatchApprovals yields the whole queue at once, and again whenever it changes.
// For as long as the loop runs an approver is attached, and calls wait for an
// answer. It ends with an error.
func (c *Client) WatchApprovals(ctx context.Context) iter.Seq2[[]*errandv1.ApprovalRequest, error] {
	return func(yield func([]*errandv1.ApprovalRequest, error) bool) {
		for response, err := range watch(ctx, func(ctx context.Context) (grpc.ServerStreamingClient[errandv1.WatchApprovalsResponse], error) {
			return c.host.WatchApprovals(ctx, &errandv1.WatchApprovalsRequest{})
		}) {
			if !yield(response.GetRequests(), err) {
				return
			}
		}
	}
}

// Answer approves or denies a request, and returns what was remembered, if anything.
func (c *Client) Answer(ctx context.Context, requestID string, answer sdk.Answer) (*errandv1.Grant, error) {
	request := &errandv1.AnswerRequest{RequestId: requestID, Approve: answer.Approve, Widen: answer.Widen, Note: answer.Note, Approver: answer.Approver}
	switch answer.Scope {
	case "", sdk.ScopeOnce:
		request.Scope = errandv1.Scope_SCOPE_ONCE
	case sdk.ScopeSession:
		request.Scope = errandv1.Scope_SCOPE_SESSION
	case sdk.ScopeAlways:
		request.Scope = errandv1.Scope_SCOPE_ALWAYS
	default:
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the scope %q is not one of once, session and always", answer.Scope)
	}
	response, err := c.host.Answer(ctx, request)
	return response.GetGrant(), failure(ctx, err)
}

// Grants returns the remembered approvals, newest first.
func (c *Client) Grants(ctx context.Context) ([]*errandv1.Grant, error) {
	response, err := c.host.ListGrants(ctx, &errandv1.ListGrantsRequest{})
	return response.GetGrants(), failure(ctx, err)
}

// Revoke forgets a remembered approval.
func (c *Client) Revoke(ctx context.Context, grantID string) error {
	_, err := c.host.RevokeGrant(ctx, &errandv1.RevokeGrantRequest{GrantId: grantID})
	return failure(ctx, err)
}
