package approval

import (
	"context"
	"errors"
	"io"
	"os/user"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// renewEvery is how often the protocol promises to renew a watcher's lease.
const renewEvery = time.Second

// Operator names the host's user for [sdk.Answer.Approver], with the front end that
// took the answer.
func Operator(via string) string {
	if u, err := user.Current(); err == nil && u.Username != "" {
		return u.Username + " (" + via + ")"
	}
	return via
}

// List returns the queue, newest first. It is refused to a process under a
// host's command, since requests hold other agents' commands and files.
func (c *Client) List(ctx context.Context) ([]sdk.ApprovalRequest, error) {
	if err := c.refuseUnderHost("see or answer approval requests"); err != nil {
		return nil, err
	}
	response, err := invoke(ctx, c, pluginv1.ApproverClient.List, &pluginv1.ListRequest{})
	return requestsFromProto(response.GetRequests()), err
}

// Find returns the one request whose id starts with prefix.
func (c *Client) Find(ctx context.Context, prefix string) (sdk.ApprovalRequest, error) {
	queue, err := c.List(ctx)
	if err != nil {
		return sdk.ApprovalRequest{}, err
	}
	return pick(queue, func(p sdk.ApprovalRequest) string { return p.ID }, prefix,
		"no request %q is waiting: it may have been answered or withdrawn, or have expired (see `errand approvals list`)")
}

// Answer approves or denies the request with the given full id, and returns
// what was remembered, if anything. A process under a host's command cannot approve.
func (c *Client) Answer(ctx context.Context, id string, answer sdk.Answer) (*sdk.Grant, error) {
	switch answer.Scope {
	case "", sdk.ScopeOnce, sdk.ScopeSession, sdk.ScopeAlways:
	default:
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the scope %q is not one of once, session and always", answer.Scope)
	}
	if answer.Approve {
		if err := c.refuseUnderHost("approve a request"); err != nil {
			return nil, err
		}
	}
	response, err := invoke(ctx, c, pluginv1.ApproverClient.Answer, convert.AnswerToProto(answer, id))
	if response.GetGrant() == nil {
		return nil, err
	}
	return new(convert.GrantFromProto(response.GetGrant())), nil
}

// Watch attaches an approver, so that calls wait for an answer. It calls show
// with the queue, newest first, at once and on each change, until ctx ends or
// show fails. While show blocks the lease is not renewed, and soon lapses.
// A process under a host's command cannot attach.
func (c *Client) Watch(ctx context.Context, show func([]sdk.ApprovalRequest) error) error {
	if err := c.refuseUnderHost("attach as an approver"); err != nil {
		return err
	}
	approver, err := c.approver(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := approver.Watch(ctx)
	if err != nil {
		return failure(ctx, err)
	}
	queues, failed := make(chan *pluginv1.WatchResponse), make(chan error, 1)
	go func() {
		for {
			response, err := stream.Recv()
			if errors.Is(err, io.EOF) {
				err = errors.New("the plugin ended the watch")
			}
			if err != nil {
				failed <- err
				return
			}
			select {
			case queues <- response:
			case <-ctx.Done():
			}
		}
	}()

	renew := time.NewTicker(renewEvery)
	defer renew.Stop()
	for {
		select {
		case response := <-queues:
			if err := show(requestsFromProto(response.GetRequests())); err != nil {
				return err
			}
		case <-renew.C:
			_ = stream.Send(&pluginv1.WatchRequest{}) // Recv reports the cause
		case err := <-failed:
			return failure(ctx, err)
		}
	}
}

func (c *Client) refuseUnderHost(action string) error {
	if err := state.RefuseUnderHost(c.stateDir, action); err != nil {
		return sdk.Errorf(sdk.CodeDenied, "%v", err)
	}
	return nil
}

func requestsFromProto(requests []*pluginv1.ApprovalRequest) []sdk.ApprovalRequest {
	queue := make([]sdk.ApprovalRequest, len(requests))
	for i, request := range requests {
		queue[i] = convert.ApprovalRequestFromProto(request)
	}
	return queue
}

// pick returns the item whose id is prefix, or else the only one that starts with it.
func pick[T any](items []T, id func(T) string, prefix, notFound string) (found T, err error) {
	var ids []string
	for _, item := range items {
		if id(item) == prefix {
			return item, nil
		}
		if prefix != "" && strings.HasPrefix(id(item), prefix) {
			found, ids = item, append(ids, id(item))
		}
	}
	var none T
	switch len(ids) {
	case 0:
		return none, sdk.Errorf(sdk.CodeNotFound, notFound, prefix)
	case 1:
		return found, nil
	}
	return none, sdk.Errorf(sdk.CodeInvalidArgument, "%q could be any of %s: give more of the id", prefix, strings.Join(ids, ", "))
}
