package grpc

import (
	"context"
	"encoding/json"
	"time"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// Call runs the call in another goroutine than the one that sends its messages, so
// that it ends and is recorded whether or not the client reads them.
func (s *server) Call(req *errandv1.CallRequest, stream errandv1.Host_CallServer) error {
	session, release, err := s.sessionFor(stream.Context(), req)
	if err != nil {
		return statusOf(err)
	}
	ctx, cancel := context.WithCancel(stream.Context())
	id, box := record.NewCallID(), newOutbox()
	s.calls.Store(id, cancel)
	box.put(&errandv1.CallResponse{Message: &errandv1.CallResponse_Accepted{Accepted: &errandv1.Accepted{CallId: id}}})

	ended := s.events.trackCall(session)
	go func() {
		defer cancel()
		result := s.call(ctx, session, id, req, box)
		s.calls.Delete(id)
		ended()
		release()
		box.finish(resultProto(result))
	}()
	for {
		message := box.take()
		if err := stream.Send(message); err != nil || message.GetResult() != nil {
			return err
		}
	}
}

func (s *server) call(ctx context.Context, session *app.Session, id string, req *errandv1.CallRequest, box *outbox) gate.Result {
	var started time.Time
	call := gate.Request{
		CallID: id, Client: "grpc", Tool: req.GetTool(), Input: json.RawMessage(req.GetInput()),
		Approval: approval.AskOptions{
			MaxWait:  req.GetApprovalWait().AsDuration(),
			NoWait:   req.GetApprovalWait() != nil && req.GetApprovalWait().AsDuration() <= 0,
			Attended: req.GetAttended(),
			Queued: func(p sdk.ApprovalRequest) {
				box.put(&errandv1.CallResponse{Message: &errandv1.CallResponse_Waiting{Waiting: requestProto(p)}})
			},
		},
		Running: func(string) {
			started = time.Now()
			box.put(&errandv1.CallResponse{Message: &errandv1.CallResponse_Running{Running: &errandv1.Running{}}})
			s.events.publish(session, func() *event { return startedEvent(id, req.GetTool()) })
		},
	}
	if req.GetStreamOutput() {
		call.Output = func(name string, data []byte) {
			stream := errandv1.Stream_STREAM_STDOUT
			if name == record.Stderr {
				stream = errandv1.Stream_STREAM_STDERR
			}
			box.write(stream, data)
		}
	}
	result := session.Call(ctx, call)
	s.events.publish(session, func() *event { return endedEvent(ctx, session, req.GetTool(), started, result) })
	return result
}

func (s *server) Cancel(_ context.Context, req *errandv1.CancelRequest) (*errandv1.CancelResponse, error) {
	cancel, found := s.calls.Load(req.GetCallId())
	if found {
		cancel.(context.CancelFunc)()
	}
	return &errandv1.CancelResponse{Found: found}, nil
}

func resultProto(r gate.Result) *errandv1.Result {
	out := &errandv1.Result{CallId: r.CallID, Json: wire.Text(string(r.JSON)), Text: wire.Text(r.Text), Error: errorProto(r.Err), Ran: r.Ran}
	for _, image := range r.Images {
		out.Images = append(out.Images, &errandv1.Image{MediaType: image.MediaType, Data: image.Data})
	}
	return out
}
