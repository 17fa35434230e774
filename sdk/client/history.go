package client

import (
	"context"
	"errors"
	"io"

	errandv1 "github.com/errand/errand/proto/errand/v1"
)

// Changes returns what the selected calls changed, oldest first, or with
// request.Diff the net change of each path.
func (c *Client) Changes(ctx context.Context, request *errandv1.ListChangesRequest) ([]*errandv1.Change, error) {
	stream, err := c.host.ListChanges(ctx, request)
	if err != nil {
		return nil, failure(ctx, err)
	}
	var changes []*errandv1.Change
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return changes, nil
		}
		if err != nil {
			return nil, failure(ctx, err)
		}
		changes = append(changes, response.GetChange())
	}
}

// Undo puts back what the selected calls changed, all or none. If the response
// has conflicts, nothing was done.
func (c *Client) Undo(ctx context.Context, request *errandv1.UndoRequest) (*errandv1.UndoResponse, error) {
	response, err := c.host.Undo(ctx, request)
	return response, failure(ctx, err)
}

// Sessions sums up the sessions in the record, the one with the latest call first.
func (c *Client) Sessions(ctx context.Context, request *errandv1.ListSessionsRequest) ([]*errandv1.SessionSummary, error) {
	response, err := c.host.ListSessions(ctx, request)
	return response.GetSessions(), failure(ctx, err)
}
