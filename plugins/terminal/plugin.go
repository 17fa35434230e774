// Package terminal is the standard plugin for commands that take input or go on
// running: servers, watchers and REPLs. Each runs on a pseudo-terminal that
// belongs to one session.
package terminal

import (
	"context"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/sdk"
)

const capability = "terminal"

// Main serves the plugin, and does not return.
func Main() {
	runner := command.NewRunner(command.ShellSettings)
	all := &registry{}
	sdk.Serve(sdk.Plugin{
		Name:      "terminal",
		Version:   buildinfo.Version(),
		Tools:     []sdk.AnyTool{startTool(runner, all), readTool(all), writeTool(all), listTool(all), stopTool(all)},
		Configure: runner.Configure,
		Wait:      all.background.wait,
		EndSession: func(ctx context.Context, id string) {
			all.end(func(t *terminal) bool { return t.session == id })
			runner.EndSession(ctx, id)
		},
		Close: func() {
			all.end(func(*terminal) bool { return true })
			runner.Close()
		},
	})
}

// planNoEffect plans a call that touches only the session's own terminals.
func planNoEffect[In any](context.Context, *sdk.Call, *In) (sdk.Plan, error) {
	return sdk.Plan{NoEffect: true}, nil
}
