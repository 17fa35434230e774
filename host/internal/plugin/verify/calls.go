package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// manyStreams is the default limit on calls at once, plus the host's idle streams.
const manyStreams = 64 + 8

func (s *subject) order(ctx context.Context) error {
	c := s.open(ctx)
	c.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Run{Run: &pluginv1.RunRequest{}}})
	response, err := c.receive()
	switch code := status.Code(err); {
	case err == nil && response.GetResult().GetError() == nil:
		return fmt.Errorf("it answered a `run` that had no plan with {%.200s}", response)
	case code == codes.Unavailable || code == codes.DeadlineExceeded || ctx.Err() != nil:
		return fmt.Errorf("given a `run` that had no plan, %w", s.explain(ctx, err))
	}
	return nil
}

func (s *subject) badInput(ctx context.Context) error {
	if plan, err := s.planAlone(ctx, noSuchTool, []byte("{}")); err != nil {
		return fmt.Errorf("asked for a tool that it does not have, %w", err)
	} else if plan.GetError() == nil {
		return errors.New("it planned a call of a tool that it does not have")
	}
	for _, tool := range s.description.GetTools() {
		for _, bad := range misfits(parseSchema(tool.GetInputSchema())) {
			plan, err := s.planAlone(ctx, tool.GetName(), bad.input)
			switch refusal := plan.GetError(); {
			case err != nil:
			case refusal == nil:
				err = errors.New("it planned the call")
			case refusal.GetCode() != string(sdk.CodeInvalidArgument):
				err = fmt.Errorf("it gave the code %.40q (%.200s)", refusal.GetCode(), refusal.GetMessage())
			case refusal.GetMessage() == "":
				err = errors.New("it gave no message that a model could act on")
			}
			if err != nil {
				return fmt.Errorf("when %q was given %s, %w", tool.GetName(), bad.what, err)
			}
		}
	}
	return nil
}

// planAlone plans on a stream of its own.
func (s *subject) planAlone(ctx context.Context, tool string, input []byte) (*pluginv1.Plan, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.open(ctx).plan(tool, input)
}

func (s *subject) largeInput(ctx context.Context) error {
	_, err := s.planAlone(ctx, noSuchTool, []byte("{"+strings.Repeat(" ", 9<<20)+"}"))
	return err
}

func (s *subject) plans(ctx context.Context) error {
	for _, tool := range s.description.GetTools() {
		input := sample(parseSchema(tool.GetInputSchema()))
		plan, err := s.planAlone(ctx, tool.GetName(), input)
		if err == nil {
			err = checkPlan(plan)
		}
		if made, _ := os.ReadDir(s.folder("work")); err == nil && len(made) > 0 {
			err = fmt.Errorf("it had made %q in the workspace, although nothing was run", made[0].Name())
		}
		if err != nil {
			return fmt.Errorf("planning %q with %.200s, %w", tool.GetName(), input, err)
		}
	}
	return nil
}

// checkPlan accepts a refusal, since the input was made up, unless it tells of a crash.
func checkPlan(plan *pluginv1.Plan) error {
	if refusal := plan.GetError(); refusal.GetCode() == string(sdk.CodeInternal) {
		return fmt.Errorf("it failed with an internal error: %.200s", refusal.GetMessage())
	}
	for _, sent := range plan.GetEffects() {
		switch effect := convert.EffectFromProto(sent); {
		case sent.GetKind() == nil:
			return errors.New("it named an effect of no kind")
		case effect.Kind == sdk.KindRun && len(effect.Words) == 0:
			return errors.New("it named a run with no words")
		case (effect.Kind == sdk.KindRead || effect.Kind == sdk.KindWrite) && !filepath.IsAbs(effect.Path):
			return fmt.Errorf("it named the path %.200q, which is not absolute", effect.Path)
		}
	}
	return nil
}

func (s *subject) reuse(ctx context.Context) error {
	c := s.open(ctx)
	for n := 1; n <= 4; n++ {
		var err error
		if n == 3 {
			_, err = c.plan(noSuchTool, nil)
		} else {
			err = c.planAny()
		}
		if err != nil {
			return fmt.Errorf("asked for plan number %d on one stream, %w", n, err)
		}
	}
	return nil
}

func (s *subject) sideBySide(ctx context.Context) error {
	for open := range manyStreams {
		if err := s.open(ctx).planAny(); err != nil {
			return fmt.Errorf("with %d other streams open, %w", open, err)
		}
	}
	if _, err := s.conn.Describe(ctx); err != nil {
		return fmt.Errorf("asked to Describe with %d streams open, %w", manyStreams, err)
	}
	return nil
}

func (s *subject) cancellation(ctx context.Context) error {
	c := s.open(ctx)
	for _, when := range []string{"before any plan", "after a plan"} {
		c.send(&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Cancel{Cancel: &pluginv1.CancelRequest{}}})
		if err := c.planAny(); err != nil {
			return fmt.Errorf("after a `cancel` %s, %w", when, err)
		}
	}
	_ = c.rpc.CloseSend() // it never fails
	if response, err := c.receive(); err == nil {
		return fmt.Errorf("it sent {%.200s} after the host had closed the stream", response)
	} else if !errors.Is(err, io.EOF) {
		return fmt.Errorf("when the host closed a stream, %w", s.explain(ctx, err))
	}

	// A plugin that keeps a worker for each dropped stream runs out of them.
	for dropped := range 2 * manyStreams {
		ctx, drop := context.WithCancel(ctx)
		c := s.open(ctx)
		err := c.planAny()
		c.askForPlan(noSuchTool, nil)
		drop()
		if err != nil {
			return fmt.Errorf("after the host had dropped %d streams, %w", dropped, err)
		}
	}
	return s.conn.Ping(ctx)
}
