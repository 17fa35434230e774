// Package command plans and prepares shell commands. Every tool that runs one
// goes through it, so that all are judged alike and get the same shell,
// environment and sandbox.
package command

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/plugins/internal/planner"
	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/sdk"
)

// Runner holds what a plugin's commands share.
type Runner struct {
	*executor.Executor

	settingsOf func(*sdk.Config) (planner.Settings, error)
	listings   listing.Cache
}

// NewRunner returns a runner that gets the planner's settings from settingsOf.
func NewRunner(settingsOf func(*sdk.Config) (planner.Settings, error)) *Runner {
	return &Runner{Executor: executor.New(), settingsOf: settingsOf}
}

// ShellSettings decodes the shell plugin's settings, which the host passes to
// every plugin that runs commands.
func ShellSettings(config *sdk.Config) (settings planner.Settings, err error) {
	if data := config.Environment.ShellSettings; len(data) > 0 {
		if err := json.Unmarshal(data, &settings); err != nil {
			return settings, fmt.Errorf("the shell plugin's settings: %w", err)
		}
	}
	return settings, nil
}

// Configure checks a configuration. The work on it waits for the first command,
// so that listing tools runs no login shell.
func (r *Runner) Configure(_ context.Context, config *sdk.Config) error {
	settings, err := r.settingsOf(config)
	if err == nil {
		err = settings.Validate()
	}
	if err != nil {
		return sdk.Errorf(sdk.CodeInvalidArgument, "%v", err)
	}
	return nil
}
