// Package shell is the standard plugin that runs commands: the tool local_exec.
package shell

import (
	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/plugins/internal/planner"
	"github.com/errand/errand/sdk"
)

type settings struct {
	planner.Settings
}

// Main serves the plugin, and does not return.
func Main() {
	runner := command.NewRunner(func(config *sdk.Config) (planner.Settings, error) {
		return sdk.Settings[settings](config).Settings, nil
	})
	// Starting a supervisor now overlaps its start-up with the plugin's handshake.
	runner.Pool.Warm()
	sdk.Serve(sdk.Plugin{
		Name:           "shell",
		Version:        buildinfo.Version(),
		Tools:          []sdk.AnyTool{localExec(runner)},
		Settings:       settings{},
		SharesSettings: true,
		Configure:      runner.Configure,
		Diagnose:       runner.Diagnose,
		EndSession:     runner.EndSession,
		Close:          runner.Close,
	})
}
