package grpc

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	errandv1 "github.com/errand/errand/proto/errand/v1"
)

func (s *server) WatchSession(req *errandv1.WatchSessionRequest, stream errandv1.Host_WatchSessionServer) error {
	ctx := stream.Context()
	session, release, err := s.sessionFor(ctx, req)
	if err != nil {
		return statusOf(err)
	}
	defer release()
	w, unsubscribe := s.events.subscribe(session)
	defer unsubscribe()
	changes, tools, closing := s.Host.Changes(ctx), session.Tools(ctx), session.Done()

	events := []*event{{Time: timestamppb.Now(), Event: &errandv1.WatchSessionResponse_Watching{Watching: sessionProto(session.Info())}}}
	for more := true; ; {
		for _, e := range events {
			if err := stream.Send(e); err != nil {
				return err
			}
		}
		if closing == nil && !more {
			return nil
		}
		select {
		case <-ctx.Done():
			return statusOf(ctx.Err())
		case <-w.ready:
		case <-closing:
			session.Close() // waits, so that the stream ends only once all of the session's processes have
			closing, changes = nil, nil
		case <-changes:
			if current := session.Tools(ctx); !reflect.DeepEqual(current, tools) {
				tools = current
				events = []*event{{Time: timestamppb.Now(), Event: &errandv1.WatchSessionResponse_ToolsChanged{ToolsChanged: &errandv1.ToolsChanged{}}}}
				continue
			}
		}
		events, more = s.events.take(session, w)
	}
}

func startedEvent(callID, tool string) *event {
	return &event{Event: &errandv1.WatchSessionResponse_CallStarted{CallStarted: &errandv1.CallStarted{CallId: callID, Tool: tool}}}
}

// endedEvent holds no text of the call or its result. Even the tool's name is left
// out unless there is such a tool, since a model could put anything there.
func endedEvent(ctx context.Context, session *app.Session, tool string, started time.Time, result gate.Result) *event {
	ended := &errandv1.CallEnded{CallId: result.CallID, Ending: errandv1.Ending_ENDING_COMPLETED}
	if result.Ran {
		ended.Duration = durationpb.New(time.Since(started))
	}
	if result.Ran || slices.ContainsFunc(session.Tools(ctx), func(t app.Tool) bool { return t.Name == tool }) {
		ended.Tool = tool
	}
	switch {
	case result.Err != nil:
		ended.ErrorCode, ended.Ending = string(result.Err.Code), errorEnding(ctx, session, result)
	case tool == policy.CommandTool:
		ended.Ending, ended.ExitCode = commandEnding(result.JSON)
	}
	return &event{Event: &errandv1.WatchSessionResponse_CallEnded{CallEnded: ended}}
}

func errorEnding(ctx context.Context, session *app.Session, result gate.Result) errandv1.Ending {
	select {
	case <-ctx.Done():
		return errandv1.Ending_ENDING_CANCELED
	case <-session.Done():
		return errandv1.Ending_ENDING_CANCELED
	default:
	}
	if result.Ran {
		return errandv1.Ending_ENDING_FAILED
	}
	return errandv1.Ending_ENDING_REFUSED
}

func commandEnding(result json.RawMessage) (_ errandv1.Ending, exitCode *int32) {
	command := record.ParseEnding(result)
	switch command.Status {
	case record.StatusCanceled:
		return errandv1.Ending_ENDING_CANCELED, nil
	case record.StatusTimedOut:
		return errandv1.Ending_ENDING_TIMED_OUT, nil
	case record.StatusSignaled:
		return errandv1.Ending_ENDING_SIGNALED, nil
	}
	return errandv1.Ending_ENDING_COMPLETED, command.ExitCode
}
