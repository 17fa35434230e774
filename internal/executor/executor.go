// Package executor gives a plugin's processes what the operator has set for
// commands: the shell, the environment, supervision and the sandbox. The standard
// plugins use it directly, and all others through sdk/process.
package executor

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/interpreter"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/sdk"
)

// Executor holds what a plugin's processes share. It is safe for concurrent use.
type Executor struct {
	// Pool runs the commands that are in no session's namespaces.
	Pool supervisor.Pool

	// ctx ends with the plugin. A login probe serves every call, so no one call may cancel it.
	ctx       context.Context
	cancel    context.CancelFunc
	resolving sync.WaitGroup // the goroutines that work out a Setup

	mu      sync.Mutex
	shell   *interpreter.Shell
	current *pendingSetup
	pools   map[poolKey]*supervisor.Pool
}

// Setup is the shell and the environment of one configuration.
type Setup struct {
	Shell interpreter.Shell
	// Env is the environment of commands, and FromLogin what the login shell added to it.
	Env, FromLogin []string

	mu sync.Mutex
	// definedAs has an entry for each command that was not found: what the user's
	// start-up files define it as, such as "alias", or "".
	definedAs map[string]string
}

// pendingSetup is worked out once, for the first command under its configuration.
type pendingSetup struct {
	config *sdk.Config
	// ready is closed when setup and err have been filled in.
	ready chan struct{}
	setup *Setup
	err   error
}

// New returns an executor, which must be closed.
func New() *Executor {
	e := &Executor{pools: map[poolKey]*supervisor.Pool{}}
	e.ctx, e.cancel = context.WithCancel(context.Background())
	return e
}

// Close releases the executor's processes, once its commands have ended.
func (e *Executor) Close() {
	e.cancel()
	e.resolving.Wait()
	e.closePools(func(poolKey) bool { return true })
	e.Pool.Close()
}

// Setup returns the shell and the environment of a configuration. The first call
// may have to run the login shell.
func (e *Executor) Setup(ctx context.Context, config *sdk.Config) (*Setup, error) {
	e.mu.Lock()
	pending := e.current
	if pending == nil || pending.config != config || pending.failed() {
		pending = &pendingSetup{config: config, ready: make(chan struct{})}
		e.current = pending
		e.resolving.Go(func() {
			defer close(pending.ready)
			pending.setup, pending.err = e.resolve(config)
		})
	}
	e.mu.Unlock()
	select {
	case <-pending.ready:
		return pending.setup, pending.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// failed reports whether the setup ended in an error. The next call then tries
// again, since a shell may have been installed.
func (p *pendingSetup) failed() bool {
	select {
	case <-p.ready:
		return p.err != nil
	default:
		return false
	}
}

func (e *Executor) resolve(config *sdk.Config) (*Setup, error) {
	shell, err := e.FindShell(config)
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeUnavailable, "%v", err)
	}
	setup := &Setup{Shell: shell, definedAs: map[string]string{}}
	if login := e.Login(config, shell); login != nil {
		setup.FromLogin, err = login.Added(e.ctx)
		if err != nil && e.ctx.Err() == nil {
			sdk.Logger().Warn("cannot read the login shell's environment; see `errand doctor`", "shell", login.Shell, "error", err)
		}
	}
	setup.Env = environ.Build(config.Environment, setup.FromLogin)
	return setup, nil
}

// FindShell searches until it has found a shell, and never again.
func (e *Executor) FindShell(config *sdk.Config) (interpreter.Shell, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.shell != nil {
		return *e.shell, nil
	}
	shell, err := interpreter.Find(func(name string) string { return environ.Get(config.Environment.Host, name) })
	for _, warning := range shell.Warnings {
		sdk.Logger().Warn(warning)
	}
	if err == nil {
		e.shell = &shell
	}
	return shell, err
}

// Login returns nil if there is no login shell to ask. On Windows every program
// gets the user's whole environment, however it is started.
func (e *Executor) Login(config *sdk.Config, shell interpreter.Shell) *environ.Login {
	if !config.Environment.LoginShell || runtime.GOOS == "windows" {
		return nil
	}
	path := environ.Get(config.Environment.Host, "SHELL")
	if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) {
		path = shell.Path
	}
	return &environ.Login{Shell: path, Host: config.Environment.Host, Unset: config.Environment.Unset, Home: config.Home, StateDir: config.StateDir, Pool: &e.Pool}
}
