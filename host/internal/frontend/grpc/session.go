package grpc

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/internal/wire"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

var errShuttingDown = sdk.Errorf(sdk.CodeUnavailable, "the server is shutting down")

// open starts a session that lasts no longer than owner or the server.
func (s *server) open(owner context.Context, asked *errandv1.SessionOptions) (*app.Session, error) {
	workspace := asked.GetWorkspace()
	if workspace != "" && workspace != "~" && !strings.HasPrefix(workspace, "~/") && !filepath.IsAbs(workspace) {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the workspace %.200q is relative, and the server does not share your current folder; give an absolute path", workspace)
	}
	s.mu.Lock()
	if s.serving.Err() != nil {
		s.mu.Unlock()
		return nil, errShuttingDown
	}
	s.sessions.Add(1)
	s.mu.Unlock()

	session, err := s.Host.OpenSession(app.SessionOptions{
		Agent: cmp.Or(asked.GetAgent(), s.Defaults.Agent), Workspace: cmp.Or(workspace, s.Defaults.Workspace),
	})
	if err != nil {
		s.sessions.Done()
		return nil, err
	}
	go func() {
		defer s.sessions.Done()
		select {
		case <-owner.Done():
		case <-s.serving.Done():
		case <-session.Done():
		}
		session.Close()
	}()
	return session, nil
}

func (s *server) find(id string) (*app.Session, error) {
	if session := s.Host.Session(id); session != nil {
		return session, nil
	}
	return nil, sdk.Errorf(sdk.CodeNotFound, "no session %.80q is open: a session ends with the connection that opened it; open another", id)
}

// inSession is a request with the oneof `session`.
type inSession interface {
	proto.Message
	GetSessionId() string
	GetNewSession() *errandv1.SessionOptions
}

// sessionFor returns the session that a request names, or else one of its own,
// which release closes.
func (s *server) sessionFor(ctx context.Context, req inSession) (_ *app.Session, release func(), _ error) {
	// An id that a client's bug left empty must not stand for the default agent.
	if m := req.ProtoReflect(); m.Has(m.Descriptor().Fields().ByName("session_id")) {
		session, err := s.find(req.GetSessionId())
		return session, func() {}, err
	}
	session, err := s.open(ctx, req.GetNewSession())
	return session, session.Close, err
}

func (s *server) OpenSession(ctx context.Context, req *errandv1.OpenSessionRequest) (*errandv1.OpenSessionResponse, error) {
	session, err := s.open(connectionOf(ctx).ctx, req.GetOptions())
	if err != nil {
		return nil, statusOf(err)
	}
	return &errandv1.OpenSessionResponse{Session: sessionProto(session.Info())}, nil
}

func (s *server) GetSession(_ context.Context, req *errandv1.GetSessionRequest) (*errandv1.GetSessionResponse, error) {
	session, err := s.find(req.GetSessionId())
	if err != nil {
		return nil, statusOf(err)
	}
	return &errandv1.GetSessionResponse{Session: sessionProto(session.Info())}, nil
}

func (s *server) CloseSession(_ context.Context, req *errandv1.CloseSessionRequest) (*errandv1.CloseSessionResponse, error) {
	if session := s.Host.Session(req.GetSessionId()); session != nil {
		session.Close()
	}
	return &errandv1.CloseSessionResponse{}, nil
}

func sessionProto(s sdk.Session) *errandv1.Session {
	return &errandv1.Session{Id: wire.Text(s.ID), Agent: wire.Text(s.Agent), Workspace: wire.Text(s.Workspace)}
}
