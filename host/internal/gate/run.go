package gate

import (
	"context"
	"slices"

	"github.com/errand/errand/sdk"
)

var errCanceled = sdk.Errorf(sdk.CodeUnavailable, "The call was canceled before it ran.")

// run runs exactly the plan that was judged, between its observers.
func (c *call) run(ctx context.Context, entry Entry) Result {
	stopObservers, err := c.startObservers(ctx)
	if ctx.Err() != nil {
		// A tool that is told to run and then to stop may do its work in between.
		err = errCanceled
	}
	if err != nil {
		return c.failure(err, stopObservers())
	}
	if c.Running != nil {
		c.Running(c.CallID)
	}
	reply, err := c.runTool(ctx, entry)
	fields := stopObservers()
	if c.target.RunsCommands && !c.planned.Plan.ReadOnly {
		c.secrets = c.session.Secrets(context.WithoutCancel(ctx)) // the command may have made new ones
	}

	c.reply, c.fields = reply, fields

	var result Result
	if err != nil {
		result = c.failure(err, fields)
	} else {
		result = c.success(reply, fields)
	}
	result.Ran = true
	return result
}

// runTool has the tool run its plan, and passes on its raw output meanwhile.
func (c *call) runTool(ctx context.Context, entry Entry) (Reply, error) {
	c.output = newOutput(c.secrets, entry, c.Output)
	defer c.output.close()
	return c.planned.Run(ctx, RunOptions{
		Verdict:  c.verdict,
		Readable: func(paths []string) []bool { return c.target.Policy.Readable(c.verdict, paths) },
		Secrets:  c.secrets,
		Output:   c.output.write,
		Live:     c.Output != nil,
	})
}

// startObservers returns a function that stops those which it started. That
// must be called even after an error.
func (c *call) startObservers(ctx context.Context) (stopAll func() []Field, _ error) {
	var stops []func(context.Context) []Field
	stopAll = func() (fields []Field) {
		for _, stop := range slices.Backward(stops) {
			fields = append(fields, stop(context.WithoutCancel(ctx))...)
		}
		return fields
	}
	allowed := AllowedCall{CallID: c.CallID, Tool: c.Tool, Session: c.target.Session, Plan: c.planned.Plan, Verdict: c.verdict}
	for _, observer := range c.target.Observers {
		stop, err := observer.Start(ctx, allowed)
		if err != nil {
			return stopAll, err
		}
		if stop != nil {
			stops = append(stops, stop)
		}
	}
	return stopAll, nil
}
