package pluginconn

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// maxIdleStreams bounds the streams that are kept for later calls. Opening one
// costs about as much as a small call.
const maxIdleStreams = 8

// stream is the host's end of one Call stream.
type stream struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	rpc    pluginv1.Plugin_CallClient
	sendMu sync.Mutex
}

// Planned is a call that a plugin has planned. Follow it with one of Run and
// Discard; Discard after Run does nothing.
type Planned struct {
	// Plan is the plugin's answer, which may be an error.
	Plan *pluginv1.Plan

	conn   *Conn
	stream *stream
}

// RunOptions are the host's side of a run.
type RunOptions struct {
	// Paths are where the plan's paths led when they were judged.
	Paths []*pluginv1.JudgedPath
	// Secrets are the values that the host masks, as NAME=VALUE.
	Secrets [][]byte
	// SandboxEntry is for a call that runs in its session's namespaces.
	SandboxEntry *pluginv1.SandboxEntry
	// Live asks for all output, at once.
	Live bool
	// Output gets each piece of output. While it blocks, so does this call alone.
	Output func(*pluginv1.Output)
	// Readable says which paths the caller may read. Nil means none.
	Readable func(paths []string) []bool
}

// Plan asks what a call would do.
func (c *Conn) Plan(ctx context.Context, req *pluginv1.PlanRequest) (*Planned, error) {
	for {
		s, reused := c.takeStream()
		stop := context.AfterFunc(ctx, func() { s.cancel(context.Cause(ctx)) })
		plan, err := c.plan(s, req)
		if !stop() {
			err = context.Cause(ctx)
		}
		if err == nil {
			c.setDeadline(s, time.Time{})
			return &Planned{Plan: plan, conn: c, stream: s}, nil
		}
		// A plugin may end a stream between calls. Planning again harms nothing.
		retry := reused && errors.Is(err, io.EOF)
		if !retry && ctx.Err() == nil {
			err = c.explain(s.ctx, err)
		}
		c.dropStream(s)
		if !retry {
			return nil, err
		}
	}
}

func (c *Conn) plan(s *stream, req *pluginv1.PlanRequest) (plan *pluginv1.Plan, err error) {
	if s.rpc == nil {
		s.rpc, err = c.rpc.Call(s.ctx)
		if err != nil {
			return nil, err
		}
	}
	s.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Plan{Plan: req}})
	response, err := s.rpc.Recv()
	if err == nil && response.GetPlan() == nil {
		err = errors.New("it answered a request for a plan with something else")
	}
	return response.GetPlan(), err
}

// Run runs the planned call. When ctx is canceled the plugin is asked to stop,
// and Run still returns its result if that comes in time.
func (p *Planned) Run(ctx context.Context, opts RunOptions) (*pluginv1.Result, error) {
	c, s := p.conn, p.stream
	p.stream = nil
	s.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Run{Run: &pluginv1.RunRequest{Paths: opts.Paths, Live: opts.Live, SandboxEntry: opts.SandboxEntry, Secrets: opts.Secrets}}})
	stop := context.AfterFunc(ctx, func() {
		c.setDeadline(s, time.Now().Add(c.timeout))
		s.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Cancel{Cancel: &pluginv1.CancelRequest{}}})
	})
	result, err := s.receiveRun(opts)
	if err != nil {
		err = c.explain(s.ctx, err)
	}
	if stop() && err == nil {
		c.releaseStream(s)
	} else {
		c.dropStream(s) // a late cancellation must not reach another call
	}
	return result, err
}

// Discard gives up the planned call.
func (p *Planned) Discard() {
	if p.stream != nil {
		p.conn.releaseStream(p.stream)
		p.stream = nil
	}
}

func (s *stream) receiveRun(opts RunOptions) (*pluginv1.Result, error) {
	for {
		response, err := s.rpc.Recv()
		if err != nil {
			return nil, err
		}
		switch message := response.GetMessage().(type) {
		case *pluginv1.CallResponse_Result:
			return message.Result, nil
		case *pluginv1.CallResponse_Output:
			if opts.Output != nil {
				opts.Output(message.Output)
			}
		case *pluginv1.CallResponse_Readable:
			paths := message.Readable.GetPaths()
			answer := &pluginv1.ReadableAnswer{Id: message.Readable.GetId(), Readable: make([]bool, len(paths))}
			if opts.Readable != nil {
				answer.Readable = opts.Readable(wire.Strings(paths))
			}
			s.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Readable{Readable: answer}})
		case *pluginv1.CallResponse_Plan:
			return nil, errors.New("it sent a plan in the middle of a run")
		}
	}
}

// send ignores its error, because gRPC reports the cause to the next Recv.
func (s *stream) send(req *pluginv1.CallRequest) {
	s.sendMu.Lock()
	defer s.sendMu.Unlock()
	_ = s.rpc.Send(req)
}

// takeStream returns an idle stream or a new one, and starts the time limit on its plan.
func (c *Conn) takeStream() (s *stream, reused bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if last := len(c.idle) - 1; last >= 0 {
		s, c.idle, reused = c.idle[last], c.idle[:last], true
	} else {
		s = &stream{}
		s.ctx, s.cancel = context.WithCancelCause(context.Background())
	}
	var deadline time.Time
	if !c.attached {
		deadline = time.Now().Add(c.timeout)
	}
	c.active[s] = deadline
	if !c.watching {
		c.watching = true
		go c.watch()
	}
	return s, reused
}

func (c *Conn) releaseStream(s *stream) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.active, s)
	if len(c.idle) < maxIdleStreams && s.ctx.Err() == nil {
		c.idle = append(c.idle, s)
	} else {
		s.cancel(nil)
	}
}

func (c *Conn) dropStream(s *stream) {
	s.cancel(nil)
	c.releaseStream(s)
}
