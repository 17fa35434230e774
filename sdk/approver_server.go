package sdk

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// approverServer offers a Plugin's Approver as the protocol's Approver service.
type approverServer struct {
	pluginv1.UnimplementedApproverServer
	base *server
}

func (s *approverServer) Ask(req *pluginv1.AskRequest, stream pluginv1.Approver_AskServer) error {
	accepted := false
	accept := func(message *pluginv1.Accepted) error {
		accepted = true
		return stream.Send(&pluginv1.AskResponse{Message: &pluginv1.AskResponse_Accepted{Accepted: message}})
	}
	ask := &Ask{Request: approvalRequestFromProto(req.GetRequest()), Config: s.base.config.Load()}
	deadline := time.Time{}
	if req.WaitMs != nil {
		deadline = time.Now().Add(time.Duration(req.GetWaitMs()) * time.Millisecond)
	}

	expires := false // whether the deadline is the request's own
	if _, ok := s.base.plugin.Approver.(Queue); ok {
		ask.Attended, ask.NoWait = req.GetAttended(), req.GetNoWait()
		ask.queued = func(r ApprovalRequest) error {
			return accept(&pluginv1.Accepted{Id: wire.Text(r.ID), Queued: r.proto()})
		}
	} else {
		ask.Request.ID = ask.Request.CallID
		if err := accept(&pluginv1.Accepted{Id: ask.Request.ID}); err != nil {
			return err
		}
		expires = deadline.IsZero() || !deadline.Before(ask.Request.Expires)
		if expires {
			deadline = ask.Request.Expires
		}
	}

	outcome, err := s.decide(stream.Context(), ask, deadline, expires)
	if err != nil {
		return err
	}
	if !accepted {
		if err := accept(&pluginv1.Accepted{Id: wire.Text(cmp.Or(outcome.RequestID, ask.Request.CallID))}); err != nil {
			return err
		}
	}
	if outcome.State == Pending {
		return nil
	}
	return stream.Send(&pluginv1.AskResponse{Message: &pluginv1.AskResponse_Outcome{Outcome: outcome.proto()}})
}

func (s *approverServer) decide(ctx context.Context, ask *Ask, deadline time.Time, expires bool) (outcome Outcome, err error) {
	if !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline, ErrWaitOver)
		defer cancel()
	}
	err = s.base.callRole("Decide", func() (err error) {
		outcome, err = s.base.plugin.Approver.Decide(ctx, ask)
		return err
	})
	if errors.Is(context.Cause(ctx), ErrWaitOver) && (err != nil || outcome.State == Pending) {
		if expires {
			return Outcome{State: Expired}, nil
		}
		return Outcome{}, nil
	}
	return outcome, err
}

func (s *approverServer) List(ctx context.Context, _ *pluginv1.ListRequest) (*pluginv1.ListResponse, error) {
	response := &pluginv1.ListResponse{}
	return response, s.withQueue("List", func(q Queue) error {
		requests, err := q.List(ctx)
		response.Requests = requestsProto(requests)
		return err
	})
}

func (s *approverServer) Answer(ctx context.Context, req *pluginv1.AnswerRequest) (*pluginv1.AnswerResponse, error) {
	response := &pluginv1.AnswerResponse{}
	return response, s.withQueue("Answer", func(q Queue) error {
		grant, err := q.Answer(ctx, req.GetId(), answerFromProto(req))
		response.Grant = grant.proto()
		return err
	})
}

func (s *approverServer) Watch(stream pluginv1.Approver_WatchServer) error {
	renewed := make(chan struct{}, 1)
	go func() {
		for {
			// The stream ends when Watch returns, and this loop with it.
			if _, err := stream.Recv(); err != nil {
				return
			}
			select {
			case renewed <- struct{}{}:
			default:
			}
		}
	}()
	return s.withQueue("Watch", func(q Queue) error {
		return q.Watch(stream.Context(), renewed, func(requests []ApprovalRequest) error {
			return stream.Send(&pluginv1.WatchResponse{Requests: requestsProto(requests)})
		})
	})
}

func (s *approverServer) Grants(ctx context.Context, req *pluginv1.GrantsRequest) (*pluginv1.GrantsResponse, error) {
	var session *Session
	if in := req.GetSession(); in != nil {
		session = &Session{ID: in.GetId(), Agent: in.GetAgent(), Workspace: string(in.GetWorkspace())}
	}
	response := &pluginv1.GrantsResponse{}
	return response, s.withQueue("Grants", func(q Queue) error {
		grants, err := q.Grants(ctx, session)
		for _, grant := range grants {
			response.Grants = append(response.Grants, grant.proto())
		}
		return err
	})
}

func (s *approverServer) Revoke(ctx context.Context, req *pluginv1.RevokeRequest) (*pluginv1.RevokeResponse, error) {
	return &pluginv1.RevokeResponse{}, s.withQueue("Revoke", func(q Queue) error { return q.Revoke(ctx, req.GetId()) })
}

func (s *approverServer) withQueue(what string, f func(Queue) error) error {
	queue, ok := s.base.plugin.Approver.(Queue)
	if !ok {
		return status.Errorf(codes.Unimplemented, "the plugin %q keeps no queue", s.base.plugin.Name)
	}
	return s.base.callRole(what, func() error { return f(queue) })
}
