// Package history is the host's side of history and undo. It reaches the plugin
// that has the history role, and tells it of every call that may write.
package history

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// ErrDisabled is the error of every method while the plugin is switched off.
var ErrDisabled = sdk.Errorf(sdk.CodeDisabled, "the plugin that keeps the history is switched off; set `enabled = true` in its block")

// Connect returns a connection to the plugin, which stays until release is called.
type Connect func(ctx context.Context) (conn grpc.ClientConnInterface, release func(), err error)

// Client is the plugin that has the history role, which it starts on first use.
// It is safe for concurrent use.
type Client struct{ connect Connect }

var _ sdk.History = (*Client)(nil)

// New returns a client that calls connect for each request.
func New(connect Connect) *Client { return &Client{connect: connect} }

// use calls do with the plugin, and returns its error as an [*sdk.Error].
func (c *Client) use(ctx context.Context, do func(context.Context, pluginv1.HistoryClient) error) error {
	conn, release, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer release()
	requestCtx, cancel := context.WithCancel(ctx) // ends a stream that was not read to its end
	defer cancel()

	err = do(requestCtx, pluginv1.NewHistoryClient(conn))
	s, isStatus := status.FromError(err)
	switch {
	case err == nil || !isStatus:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case s.Code() == codes.NotFound:
		return sdk.Errorf(sdk.CodeNotFound, "%s", s.Message())
	case s.Code() == codes.FailedPrecondition:
		return sdk.Errorf(sdk.CodeConflict, "%s", s.Message())
	case s.Code() == codes.Unimplemented:
		return sdk.Errorf(sdk.CodeUnavailable, "the plugin that history.plugin names keeps no history")
	}
	return sdk.Errorf(sdk.CodeUnavailable, "%s", s.Message())
}

// Begin implements [sdk.History].
func (c *Client) Begin(ctx context.Context, call sdk.HistoryCall) error {
	return c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		_, err := plugin.Begin(ctx, &pluginv1.BeginRequest{Call: convert.HistoryCallToProto(call)})
		return err
	})
}

// exitDelay is how long after a broken connection the plugin's exit has been noticed.
const exitDelay = 100 * time.Millisecond

// End implements [sdk.History]. If the plugin dies over it, a new one is asked.
func (c *Client) End(ctx context.Context, call sdk.HistoryCall) (sdk.CallChanges, error) {
	call.Writes = nil // the plugin has them
	changed, err := c.end(ctx, call)
	if err == nil || sdk.AsError(err).Code != sdk.CodeUnavailable {
		return changed, err
	}
	time.Sleep(exitDelay)
	changed, secondErr := c.end(ctx, call)
	if secondErr != nil {
		return changed, err // the first names the cause
	}
	return changed, nil
}

func (c *Client) end(ctx context.Context, call sdk.HistoryCall) (changed sdk.CallChanges, err error) {
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		response, err := plugin.End(ctx, &pluginv1.EndRequest{Call: convert.HistoryCallToProto(call)})
		for _, change := range response.GetChanges() {
			changed.Changes = append(changed.Changes, convert.FileChangeFromProto(change))
		}
		changed.Total = int(response.GetTotal())
		return err
	})
	return changed, err
}

// Unkept implements [sdk.History].
func (c *Client) Unkept(ctx context.Context, call sdk.HistoryCall) (paths []sdk.PathReason, err error) {
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		response, err := plugin.Unkept(ctx, &pluginv1.UnkeptRequest{Call: convert.HistoryCallToProto(call)})
		for _, path := range response.GetPaths() {
			paths = append(paths, convert.PathReasonFromProto(path))
		}
		return err
	})
	return paths, err
}

// Changes implements [sdk.History].
func (c *Client) Changes(ctx context.Context, selection sdk.Selection) (changes []sdk.FileChange, err error) {
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		stream, err := plugin.Changes(ctx, &pluginv1.ChangesRequest{Selection: convert.SelectionToProto(selection)})
		if err != nil {
			return err
		}
		return receiveAll(stream, func(response *pluginv1.ChangesResponse) error {
			for _, change := range response.GetChanges() {
				changes = append(changes, convert.FileChangeFromProto(change))
			}
			return nil
		})
	})
	return changes, err
}

// Diff implements [sdk.History]. It gives true content, whatever the policy says
// of reading it.
func (c *Client) Diff(ctx context.Context, selection sdk.Selection, yield func(sdk.FileDiff) error) error {
	return c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		stream, err := plugin.Diff(ctx, &pluginv1.DiffRequest{Selection: convert.SelectionToProto(selection)})
		if err != nil {
			return err
		}
		return receiveAll(stream, func(response *pluginv1.DiffResponse) error {
			change := convert.FileChangeFromProto(response.GetChange())
			return yield(sdk.FileDiff{Change: change, Diff: string(response.GetDiff()), Total: int(response.GetTotal())})
		})
	})
}

func receiveAll[Response any](stream grpc.ServerStreamingClient[Response], handle func(*Response) error) error {
	for {
		response, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := handle(response); err != nil {
			return err
		}
	}
}

// CountChanges implements [sdk.History].
func (c *Client) CountChanges(ctx context.Context) (files map[string]int64, err error) {
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		response, err := plugin.CountChanges(ctx, &pluginv1.CountChangesRequest{})
		files = response.GetFiles()
		return err
	})
	return files, err
}

// Undo implements [sdk.History]. It writes no row to the record.
func (c *Client) Undo(ctx context.Context, request sdk.UndoRequest) (result sdk.UndoResult, err error) {
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		response, err := plugin.Undo(ctx, convert.UndoRequestToProto(request))
		result = convert.UndoResultFromProto(response)
		return err
	})
	return result, err
}

// Prune implements [sdk.History].
func (c *Client) Prune(ctx context.Context, before time.Time) (freed int64, err error) {
	request := &pluginv1.PruneRequest{}
	if !before.IsZero() {
		// Rounded up, so that "until now" takes in the call of this same millisecond.
		request.BeforeMs = before.UnixMilli() + 1
	}
	err = c.use(ctx, func(ctx context.Context, plugin pluginv1.HistoryClient) error {
		response, err := plugin.Prune(ctx, request)
		freed = response.GetFreedBytes()
		return err
	})
	return freed, err
}
