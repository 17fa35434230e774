package sdk

import (
	"context"
	"runtime/debug"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// server offers a Plugin as the protocol's Plugin service.
type server struct {
	pluginv1.UnimplementedPluginServer
	plugin Plugin
	config atomic.Pointer[Config]
}

func (s *server) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	description, err := s.plugin.describe()
	if err != nil {
		return nil, status.Error(codes.Internal, err.Error())
	}
	return description, nil
}

func (s *server) Configure(ctx context.Context, req *pluginv1.ConfigureRequest) (*pluginv1.ConfigureResponse, error) {
	err := s.catchPanic("Configure", func() error {
		config, err := s.plugin.newConfig(req)
		if err == nil && s.plugin.Configure != nil {
			err = s.plugin.Configure(ctx, config)
		}
		if err == nil {
			s.config.Store(config)
		}
		return err
	})
	return &pluginv1.ConfigureResponse{Error: errorProto(err)}, nil
}

func (s *server) Call(stream pluginv1.Plugin_CallServer) error {
	return (&callStream{server: s, stream: stream}).serve()
}

func (s *server) Wait(ctx context.Context, req *pluginv1.WaitRequest) (*pluginv1.WaitResponse, error) {
	return &pluginv1.WaitResponse{}, s.catchPanic("Wait", func() error {
		if s.plugin.Wait != nil {
			s.plugin.Wait(ctx, req.GetCallId())
		}
		return nil
	})
}

func (s *server) EndSession(ctx context.Context, req *pluginv1.EndSessionRequest) (*pluginv1.EndSessionResponse, error) {
	return &pluginv1.EndSessionResponse{}, s.catchPanic("EndSession", func() error {
		if s.plugin.EndSession != nil {
			s.plugin.EndSession(ctx, req.GetSessionId())
		}
		return nil
	})
}

func (s *server) Diagnose(ctx context.Context, req *pluginv1.DiagnoseRequest) (*pluginv1.DiagnoseResponse, error) {
	response := &pluginv1.DiagnoseResponse{}
	config := s.config.Load()
	if s.plugin.Diagnose == nil || config == nil {
		return response, nil
	}
	return response, s.catchPanic("Diagnose", func() error {
		for _, f := range s.plugin.Diagnose(ctx, newCall(config, req.GetSession(), req.GetExecution())) {
			response.Findings = append(response.Findings, &pluginv1.Finding{
				Subject: wire.Text(f.Subject), Detail: wire.Text(f.Detail), Fix: wire.Text(f.Fix), Note: f.Note,
			})
		}
		return nil
	})
}

func (s *server) lookUp(name string) (AnyTool, *Config, error) {
	config := s.config.Load()
	if config == nil {
		return nil, nil, Errorf(CodeUnavailable, "the plugin %q has not been configured", s.plugin.Name)
	}
	for _, tool := range s.plugin.Tools {
		if tool.name() == name {
			return tool, config, nil
		}
	}
	return nil, nil, Errorf(CodeNotFound, "the plugin %q has no tool %q", s.plugin.Name, name)
}

// catchPanic calls the plugin's own code, so that a panic fails one call only.
func (s *server) catchPanic(what string, f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			// The cause may quote the input, which does not belong in a log.
			Logger().Error("panic", "in", what, "stack", string(debug.Stack()))
			err = Errorf(CodeInternal, "%s panicked, which is a bug in the plugin %q: %v", what, s.plugin.Name, cause)
		}
	}()
	return f()
}

// callRole runs a method of a role that the plugin has, and turns its error into a gRPC status.
func (s *server) callRole(what string, f func() error) error {
	if s.config.Load() == nil {
		return status.Errorf(codes.Unavailable, "the plugin %q has not been configured", s.plugin.Name)
	}
	failure := AsError(s.catchPanic(what, f))
	if failure == nil {
		return nil
	}
	code := codes.Unknown // Unavailable would tell the host that the plugin is down
	switch failure.Code {
	case CodeNotFound:
		code = codes.NotFound
	case CodeInvalidArgument:
		code = codes.InvalidArgument
	case CodeConflict:
		code = codes.FailedPrecondition
	}
	return status.Error(code, wire.Text(failure.Message))
}
