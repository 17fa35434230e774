package grpc

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func (s *server) ListChanges(req *errandv1.ListChangesRequest, stream errandv1.Host_ListChangesServer) error {
	selection, err := s.selectionOf(req.GetSelection())
	if err != nil {
		return statusOf(err)
	}
	send := func(change operate.FileChange, _ int) error {
		return stream.Send(&errandv1.ListChangesResponse{Change: changeProto(change)})
	}
	if req.GetDiff() {
		return statusOf(operate.Diff(stream.Context(), s.Host, operate.DiffOptions{Selection: selection}, send))
	}
	changes, err := operate.Changes(stream.Context(), s.Host, selection)
	for _, change := range changes {
		if err := send(change, len(changes)); err != nil {
			return err
		}
	}
	return statusOf(err)
}

func (s *server) Undo(ctx context.Context, req *errandv1.UndoRequest) (*errandv1.UndoResponse, error) {
	selection, err := s.selectionOf(req.GetSelection())
	if err != nil {
		return nil, statusOf(err)
	}
	result, err := operate.Undo(ctx, s.Host, operate.UndoOptions{
		Selection: selection, DryRun: req.GetDryRun(), Force: req.GetForce(), Uncertain: req.GetUncertain(), Diffs: req.GetDiff(),
	})
	response := &errandv1.UndoResponse{
		CallId: result.CallID, Calls: result.Calls, Conflicts: reasonsProto(result.Conflicts), Skipped: reasonsProto(result.Skipped),
	}
	for _, file := range result.Files {
		response.Files = append(response.Files, &errandv1.UndoFile{
			Path: wire.Text(file.Path), Change: string(file.Change), Folder: file.Folder,
			Diff: wire.Text(file.Diff), Withheld: file.Withheld, Masked: file.Masked,
		})
	}
	return response, statusOf(err)
}

func (s *server) ListSessions(ctx context.Context, req *errandv1.ListSessionsRequest) (*errandv1.ListSessionsResponse, error) {
	sessions, err := operate.Sessions(ctx, s.Host, record.SessionFilter{Since: timeOf(req.GetSince()), Limit: int(req.GetLimit())})
	response := &errandv1.ListSessionsResponse{}
	for _, session := range sessions {
		response.Sessions = append(response.Sessions, &errandv1.SessionSummary{
			Session: sessionProto(sdk.Session{ID: session.ID, Agent: session.Agent, Workspace: session.Workspace}),
			Client:  wire.Text(session.Client), Started: timestamppb.New(session.Started), LastCall: timestamppb.New(session.LastCall),
			Calls: session.Calls, Refused: session.Refused, ChangedFiles: session.ChangedFiles,
		})
	}
	return response, statusOf(err)
}

func (s *server) selectionOf(in *errandv1.ChangeSelection) (sdk.Selection, error) {
	selection := sdk.Selection{CallID: in.GetCallId(), SessionID: in.GetSessionId(), Since: timeOf(in.GetSince())}
	named := selection.CallID != "" && selection.CallID != sdk.Last || selection.SessionID != "" && selection.SessionID != sdk.Last
	// The folder that the server was started in means nothing to its clients.
	if in.GetWorkspace() == "" {
		switch {
		case len(in.GetPaths()) > 0:
			return selection, sdk.Errorf(sdk.CodeInvalidArgument, "paths need a workspace: set selection.workspace")
		case !named && (selection.CallID == sdk.Last || selection.SessionID == sdk.Last):
			return selection, sdk.Errorf(sdk.CodeInvalidArgument, `"last" means the last in one workspace: set selection.workspace, or give an id in its place`)
		case !named:
			return selection, sdk.Errorf(sdk.CodeInvalidArgument, "nothing is selected: set selection.workspace, or the id of a call or a session")
		}
	}
	var err error
	selection.Workspace, selection.Paths, err = operate.Locate(s.Host, app.SessionOptions{Workspace: in.GetWorkspace()}, "", in.GetPaths())
	return selection, err
}

func timeOf(t *timestamppb.Timestamp) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.AsTime()
}

func changeProto(c operate.FileChange) *errandv1.Change {
	return &errandv1.Change{
		CallId: c.CallID, Session: sessionProto(sdk.Session{ID: c.Session, Agent: c.Agent, Workspace: c.Workspace}),
		Tool: wire.Text(c.Tool), Time: timestamppb.New(c.Time), Path: wire.Text(c.Path), Change: string(c.Change), Folder: c.Folder,
		NotKept: wire.Text(c.NotKept), Flagged: wire.Text(c.Flagged), Uncertain: c.Uncertain, Undone: c.Undone,
		Diff: wire.Text(c.Diff), Withheld: c.Withheld, Masked: c.Masked,
	}
}

func reasonsProto(reasons []operate.PathReason) []*errandv1.PathReason {
	var out []*errandv1.PathReason
	for _, r := range reasons {
		out = append(out, &errandv1.PathReason{Path: wire.Text(r.Path), Reason: wire.Text(r.Reason)})
	}
	return out
}
