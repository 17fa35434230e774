// Package command plans and prepares shell commands. Every tool that runs one
// goes through it, so that all are judged alike and get the same shell,
// environment and sandbox.
package command

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/interpreter"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/planner"
	"github.com/errand/errand/sdk"
)

// Runner holds what a plugin's commands share.
type Runner struct {
	// Pool runs the commands.
	Pool supervisor.Pool

	settingsOf func(*sdk.Config) (planner.Settings, error)
	// ctx ends with the plugin. A login probe serves every call, so no one call may cancel it.
	ctx    context.Context
	cancel context.CancelFunc

	mu        sync.Mutex
	shell     *interpreter.Shell
	current   *setup
	resolving sync.WaitGroup
}

// setup is the shell, environment and planner settings of one configuration.
// It is worked out once, for the first command.
type setup struct {
	config *sdk.Config
	// ready is closed when the rest has been filled in.
	ready   chan struct{}
	shell   interpreter.Shell
	planner planner.Settings
	env     []string
	// fromLogin is what the login shell added to env.
	fromLogin []string
	// sandboxedEnv lacks TMPDIR, which the supervisor chooses.
	sandboxedEnv []string
	err          error
}

// NewRunner returns a runner that gets the planner's settings from settingsOf.
func NewRunner(settingsOf func(*sdk.Config) (planner.Settings, error)) *Runner {
	r := &Runner{settingsOf: settingsOf}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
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

// Close releases the runner's processes, once its commands have ended.
func (r *Runner) Close() {
	r.cancel()
	r.resolving.Wait()
	r.Pool.Close()
}

func (r *Runner) setupFor(ctx context.Context, config *sdk.Config) (*setup, error) {
	r.mu.Lock()
	s := r.current
	if s == nil || s.config != config || s.failed() {
		s = &setup{config: config, ready: make(chan struct{})}
		r.current = s
		r.resolving.Go(func() {
			defer close(s.ready)
			s.err = r.resolve(s)
		})
	}
	r.mu.Unlock()
	select {
	case <-s.ready:
		return s, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// failed reports whether the setup ended in an error. The next call then tries
// again, since a shell may have been installed.
func (s *setup) failed() bool {
	select {
	case <-s.ready:
		return s.err != nil
	default:
		return false
	}
}

func (r *Runner) resolve(s *setup) (err error) {
	if s.planner, err = r.settingsOf(s.config); err != nil {
		return err
	}
	if s.shell, err = r.findShell(s.config); err != nil {
		return sdk.Errorf(sdk.CodeUnavailable, "%v", err)
	}
	if login := r.login(s.config, s.shell); login != nil {
		if s.fromLogin, err = login.Added(r.ctx); err != nil && r.ctx.Err() == nil {
			sdk.Logger().Warn("cannot read the login shell's environment; see `errand doctor`", "shell", login.Shell, "error", err)
		}
	}
	s.env = environ.Build(s.config.Environment, s.fromLogin)
	s.sandboxedEnv = slices.DeleteFunc(slices.Clone(s.env), func(entry string) bool { return strings.HasPrefix(entry, "TMPDIR=") })
	return nil
}

// findShell searches until it has found a shell, and never again.
func (r *Runner) findShell(config *sdk.Config) (interpreter.Shell, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shell != nil {
		return *r.shell, nil
	}
	shell, err := interpreter.Find(func(name string) string { return environ.Get(config.Environment.Host, name) })
	for _, warning := range shell.Warnings {
		sdk.Logger().Warn(warning)
	}
	if err == nil {
		r.shell = &shell
	}
	return shell, err
}

// login returns nil if there is no login shell to ask. On Windows every program
// gets the user's whole environment, however it is started.
func (r *Runner) login(config *sdk.Config, shell interpreter.Shell) *environ.Login {
	if !config.Environment.LoginShell || runtime.GOOS == "windows" {
		return nil
	}
	path := environ.Get(config.Environment.Host, "SHELL")
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		path = shell.Path
	}
	return &environ.Login{Shell: path, Host: config.Environment.Host, Unset: config.Environment.Unset, Home: config.Home, StateDir: config.StateDir, Pool: &r.Pool}
}
