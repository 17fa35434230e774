package sdk

import (
	"context"
	"errors"
	"io"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/internal/stack"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// callStream is the plugin's end of one Call stream. One goroutine receives
// and plans; another runs, so that a cancellation can be received meanwhile.
type callStream struct {
	server *server
	stream pluginv1.Plugin_CallServer
	sendMu sync.Mutex

	// plannedCall and plannedRun are set from a plan until its run begins.
	plannedCall *Call
	plannedRun  wire.RunFunc
	// current is set from then until the next plan.
	current *runState
}

// runState is the part of a call that exists only while it runs.
type runState struct {
	stream         *callStream
	cancel         context.CancelFunc
	paths          []*pluginv1.JudgedPath
	sandboxEntry   *pluginv1.SandboxEntry
	secrets        func() *secret.Masker
	stdout, stderr outputWriter

	queryMu sync.Mutex // one query at a time
	queryID uint32
	answers chan *pluginv1.ReadableAnswer
}

func (s *callStream) serve() error {
	ctx, cancel := context.WithCancel(s.stream.Context())
	var runs sync.WaitGroup
	defer runs.Wait()
	defer cancel()

	for {
		req, err := s.stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch message := req.GetMessage().(type) {
		case *pluginv1.CallRequest_Plan:
			plan := s.plan(ctx, message.Plan)
			if err := s.send(&pluginv1.CallResponse{Message: &pluginv1.CallResponse_Plan{Plan: plan}}); err != nil {
				return err
			}
		case *pluginv1.CallRequest_Run:
			if s.plannedRun == nil {
				return status.Error(codes.FailedPrecondition, "run came without a plan")
			}
			runs.Go(s.start(ctx, message.Run))
		case *pluginv1.CallRequest_Cancel:
			if s.current != nil {
				s.current.cancel()
			}
		case *pluginv1.CallRequest_Readable:
			if s.current != nil {
				s.current.deliver(message.Readable)
			}
		}
	}
}

func (s *callStream) send(response *pluginv1.CallResponse) error {
	s.sendMu.Lock()
	defer s.sendMu.Unlock()
	return s.stream.Send(response)
}

func (s *callStream) sendOutput(output *pluginv1.Output) error {
	return s.send(&pluginv1.CallResponse{Message: &pluginv1.CallResponse_Output{Output: output}})
}

func (s *callStream) plan(ctx context.Context, req *pluginv1.PlanRequest) *pluginv1.Plan {
	s.plannedCall, s.plannedRun, s.current = nil, nil, nil
	var plan Plan
	err := s.server.catchPanic(req.GetTool(), func() error {
		tool, config, err := s.server.lookUp(req.GetTool())
		if err != nil {
			return err
		}
		call := newCall(config, req.GetSession(), req.GetExecution())
		call.ID, call.WantPreview = req.GetCallId(), req.GetWantPreview()
		call.ChangedFiles = wire.Strings(req.GetChangedFiles())
		call.ResultBytes, call.TextOnly = int(req.GetResultBytes()), req.GetTextOnly()
		call.OfferedTools = req.GetOfferedTools()
		s.plannedCall = call
		plan, s.plannedRun, err = tool.plan(ctx, call, req.GetInput())
		return err
	})
	if err != nil {
		return &pluginv1.Plan{Error: errorProto(err)}
	}
	return plan.proto()
}

// start returns the function that runs the planned call and sends its result.
func (s *callStream) start(ctx context.Context, req *pluginv1.RunRequest) func() {
	ctx, cancel := context.WithCancel(ctx)
	r := &runState{
		stream:       s,
		cancel:       cancel,
		paths:        req.GetPaths(),
		sandboxEntry: req.GetSandboxEntry(),
		secrets:      sync.OnceValue(func() *secret.Masker { return newMasker(req.GetSecrets()) }),
		stdout:       outputWriter{send: s.sendOutput, stream: pluginv1.Stream_STREAM_STDOUT, live: req.GetLive()},
		stderr:       outputWriter{send: s.sendOutput, stream: pluginv1.Stream_STREAM_STDERR, live: req.GetLive()},
		answers:      make(chan *pluginv1.ReadableAnswer, 1),
	}
	run := s.plannedRun
	s.plannedCall.run = r
	s.plannedCall, s.plannedRun, s.current = nil, nil, r
	return func() {
		defer cancel()
		stack.Grow()
		var result *pluginv1.Result
		err := s.server.catchPanic("the tool", func() (err error) {
			result, err = run(ctx)
			return err
		})
		if err != nil {
			result = &pluginv1.Result{Error: errorProto(err)}
		}
		r.stdout.close()
		r.stderr.close()
		// If this fails the stream has ended, as the receiving side will find.
		_ = s.send(&pluginv1.CallResponse{Message: &pluginv1.CallResponse_Result{Result: result}})
	}
}

// readable asks the host which paths the caller may read.
func (r *runState) readable(ctx context.Context, paths []string) ([]bool, error) {
	r.queryMu.Lock()
	defer r.queryMu.Unlock()
	r.queryID++
	query := &pluginv1.ReadableQuery{Id: r.queryID, Paths: wire.Bytes(paths)}
	if err := r.stream.send(&pluginv1.CallResponse{Message: &pluginv1.CallResponse_Readable{Readable: query}}); err != nil {
		return nil, err
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-r.stream.stream.Context().Done():
			return nil, r.stream.stream.Context().Err()
		case answer := <-r.answers:
			if answer.GetId() != r.queryID {
				continue // for a query that was given up
			}
			if len(answer.GetReadable()) != len(paths) {
				return nil, errors.New("the host did not answer for every path")
			}
			return answer.GetReadable(), nil
		}
	}
}

// deliver passes on an answer. It first drops any answer to a query that was
// given up, so that it never blocks.
func (r *runState) deliver(answer *pluginv1.ReadableAnswer) {
	select {
	case <-r.answers:
	default:
	}
	r.answers <- answer
}
