package sdk

import (
	"context"
	"slices"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// changesPerMessage keeps a long listing well within the size of a message.
const changesPerMessage = 1000

// historyServer offers a Plugin's History as the protocol's History service.
type historyServer struct {
	pluginv1.UnimplementedHistoryServer
	base    *server
	history History
}

func (s *historyServer) Begin(ctx context.Context, req *pluginv1.BeginRequest) (*pluginv1.BeginResponse, error) {
	return &pluginv1.BeginResponse{}, s.base.callRole("Begin", func() error {
		return s.history.Begin(ctx, historyCallFromProto(req.GetCall()))
	})
}

func (s *historyServer) End(ctx context.Context, req *pluginv1.EndRequest) (*pluginv1.EndResponse, error) {
	response := &pluginv1.EndResponse{}
	return response, s.base.callRole("End", func() error {
		changed, err := s.history.End(ctx, historyCallFromProto(req.GetCall()))
		response.Changes = wire.Map(changed.Changes, FileChange.proto)
		response.Total = int64(changed.Total)
		return err
	})
}

func (s *historyServer) Unkept(ctx context.Context, req *pluginv1.UnkeptRequest) (*pluginv1.UnkeptResponse, error) {
	response := &pluginv1.UnkeptResponse{}
	return response, s.base.callRole("Unkept", func() error {
		paths, err := s.history.Unkept(ctx, historyCallFromProto(req.GetCall()))
		response.Paths = wire.Map(paths, PathReason.proto)
		return err
	})
}

func (s *historyServer) Changes(req *pluginv1.ChangesRequest, stream pluginv1.History_ChangesServer) error {
	return s.base.callRole("Changes", func() error {
		changes, err := s.history.Changes(stream.Context(), selectionFromProto(req.GetSelection()))
		if err != nil {
			return err
		}
		for some := range slices.Chunk(changes, changesPerMessage) {
			if err := stream.Send(&pluginv1.ChangesResponse{Changes: wire.Map(some, FileChange.proto)}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *historyServer) Diff(req *pluginv1.DiffRequest, stream pluginv1.History_DiffServer) error {
	return s.base.callRole("Diff", func() error {
		return s.history.Diff(stream.Context(), selectionFromProto(req.GetSelection()), func(d FileDiff) error {
			return stream.Send(&pluginv1.DiffResponse{Change: d.Change.proto(), Diff: []byte(d.Diff), Total: int64(d.Total)})
		})
	})
}

func (s *historyServer) CountChanges(ctx context.Context, _ *pluginv1.CountChangesRequest) (*pluginv1.CountChangesResponse, error) {
	response := &pluginv1.CountChangesResponse{}
	return response, s.base.callRole("CountChanges", func() (err error) {
		response.Files, err = s.history.CountChanges(ctx)
		return err
	})
}

func (s *historyServer) Undo(ctx context.Context, req *pluginv1.UndoRequest) (*pluginv1.UndoResponse, error) {
	var result UndoResult
	err := s.base.callRole("Undo", func() (err error) {
		result, err = s.history.Undo(ctx, undoRequestFromProto(req))
		return err
	})
	return result.proto(), err
}

func (s *historyServer) Prune(ctx context.Context, req *pluginv1.PruneRequest) (*pluginv1.PruneResponse, error) {
	response := &pluginv1.PruneResponse{}
	return response, s.base.callRole("Prune", func() (err error) {
		response.FreedBytes, err = s.history.Prune(ctx, wire.Time(req.GetBeforeMs()))
		return err
	})
}
