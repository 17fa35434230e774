// Package process lets a plugin start programs as errand starts commands: with
// the operator's environment and time limit, in the session's sandbox, and
// supervised, so that nothing which they start outlives them or the host.
//
// The tool needs [sdk.Tool.RunsCommands]. It plans with [Runner.Plan] and starts
// with [Runner.Start], and the plugin passes on the end of sessions:
//
//	runner := process.NewRunner()
//	sdk.Serve(sdk.Plugin{..., EndSession: runner.EndSession, Close: runner.Close})
//
// On Unix a supervisor is the plugin's own binary, started again under the name
// errand-supervisor. This package takes that process over before main runs.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/sdk"
)

// Command is a program to start.
type Command struct {
	// Program is a name to find on the commands' PATH, or a path as tools take it.
	Program string
	Args    []string
	// Dir is the working directory, as a path that tools take. Empty means the workspace.
	Dir string
	// Env has NAME=VALUE entries that add to the commands' environment or replace its own.
	Env []string
	// Background keeps the process running after the call, until it is stopped
	// or the session ends. The operator's time limit then does not apply.
	Background bool
}

// Runner starts the processes of one plugin. It is safe for concurrent use.
type Runner struct {
	executor *executor.Executor

	mu sync.Mutex
	// running has the session of each process.
	running map[*Process]string
}

// NewRunner returns a runner, which must be closed.
func NewRunner() *Runner {
	return &Runner{executor: executor.New(), running: map[*Process]string{}}
}

// Plan returns the plan of a call that starts the commands: for each a run of
// the program and a read of its directory, in the sandbox if one is in force.
// The caller may add effects.
func (r *Runner) Plan(ctx context.Context, call *sdk.Call, commands ...Command) (sdk.Plan, error) {
	setup, err := r.executor.Setup(ctx, call.Config)
	if err != nil {
		return sdk.Plan{}, err
	}
	plan := sdk.Plan{Sandboxed: call.Execution.Sandbox != nil, Variables: setup.FromLogin}
	for _, cmd := range commands {
		plan.Effects = append(plan.Effects, sdk.Read(call.Path(cmd.Dir)), sdk.Run(cmd.Program, cmd.Args...))
		plan.Background = plan.Background || cmd.Background
	}
	return plan, nil
}

// LookPath returns the path of a program, or an error with [sdk.CodeNotFound].
func (r *Runner) LookPath(ctx context.Context, call *sdk.Call, program string) (string, error) {
	setup, err := r.executor.Setup(ctx, call.Config)
	if err != nil {
		return "", err
	}
	var candidates []string
	if filepath.Base(program) != program {
		candidates = append(candidates, call.Path(program))
	} else {
		for _, dir := range filepath.SplitList(environ.Get(setup.EnvIn(call, call.Execution.Sandbox), "PATH")) {
			candidates = append(candidates, filepath.Join(dir, program))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", sdk.Errorf(sdk.CodeNotFound, "the program %s was not found; install it, or put its folder on the PATH of commands", program)
}

// Start starts a command that the call has planned. It works only during Run.
// Unless the command is in the background, the process is stopped when ctx ends
// or the operator's time limit passes. The caller must close the process.
func (r *Runner) Start(ctx context.Context, call *sdk.Call, cmd Command) (*Process, error) {
	job, err := r.newJob(ctx, call, cmd)
	if err != nil {
		return nil, err
	}
	stdin, toStdin, stdinErr := os.Pipe()
	fromStdout, stdout, stdoutErr := os.Pipe()
	fromStderr, stderr, stderrErr := os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	var running *supervisor.Running
	err = errors.Join(stdinErr, stdoutErr, stderrErr)
	if err == nil {
		running, err = job.Pool.StartWithPipes(&job.Command, stdin, stdout, stderr)
	}
	if err != nil {
		closeAll(toStdin, fromStdout, fromStderr)
		return nil, executor.StartError(err)
	}

	if cmd.Background {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, stop := context.WithCancel(ctx)
	p := &Process{Stdin: toStdin, Stdout: fromStdout, Stderr: fromStderr, stop: stop, done: make(chan struct{})}
	r.mu.Lock()
	r.running[p] = call.Session.ID
	r.mu.Unlock()
	go func() {
		defer close(p.done)
		defer stop()
		p.outcome = running.Wait(ctx)
		r.mu.Lock()
		delete(r.running, p)
		r.mu.Unlock()
	}()
	return p, nil
}

func (r *Runner) newJob(ctx context.Context, call *sdk.Call, cmd Command) (*executor.Job, error) {
	setup, err := r.executor.Setup(ctx, call.Config)
	if err != nil {
		return nil, err
	}
	path, err := r.LookPath(ctx, call, cmd.Program)
	if err != nil {
		return nil, err
	}
	dir, err := call.Judged(call.Path(cmd.Dir))
	if err != nil {
		return nil, err
	}
	box := call.Execution.Sandbox
	command := supervisor.Command{
		Path: path, Args: append([]string{cmd.Program}, cmd.Args...), Dir: dir,
		Env: executor.WithVariables(setup.EnvIn(call, box), append([]string{"PWD=" + dir}, cmd.Env...)),
	}
	if !cmd.Background {
		command.Timeout = call.Execution.Timeout
	}
	return r.executor.NewJob(call, command, box != nil)
}

// EndSession stops a session's processes and waits until they are gone.
func (r *Runner) EndSession(ctx context.Context, session string) {
	r.stopAll(func(owner string) bool { return owner == session })
	r.executor.EndSession(ctx, session)
}

// Close stops all processes and waits until they are gone.
func (r *Runner) Close() {
	r.stopAll(func(string) bool { return true })
	r.executor.Close()
}

func (r *Runner) stopAll(chosen func(session string) bool) {
	var stopping []*Process
	r.mu.Lock()
	for p, session := range r.running {
		if chosen(session) {
			p.stop()
			stopping = append(stopping, p)
		}
	}
	r.mu.Unlock()
	for _, p := range stopping {
		p.Close()
	}
}

// Process is a program that has been started, with all that it starts.
type Process struct {
	// Stdin is the program's input, which ends when Stdin is closed.
	Stdin io.WriteCloser
	// Stdout and Stderr end when the process has. Read both, or the program
	// blocks when a pipe is full.
	Stdout, Stderr io.ReadCloser

	stop    context.CancelFunc
	done    chan struct{}
	outcome supervisor.Outcome
}

// Exit is how a process ended.
type Exit struct {
	// Code is the exit code, or -1 if the program did not exit by itself.
	Code int
	// Signal names the signal that ended it, such as "SIGTERM", or is empty.
	Signal string
	// TimedOut says that it was stopped at the operator's time limit.
	TimedOut bool
}

// Done is closed when the program and all that it started are gone.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits until the program and all that it started are gone.
func (p *Process) Wait() Exit {
	<-p.done
	exit := Exit{Code: -1, Signal: p.outcome.Signal, TimedOut: p.outcome.Status == supervisor.TimedOut}
	if p.outcome.Status == supervisor.Exited {
		exit.Code = p.outcome.ExitCode
	}
	return exit
}

// Close stops the process if it still runs, with TERM and a second later KILL.
// It then closes the three pipes. It may be called more than once.
func (p *Process) Close() {
	p.stop()
	<-p.done
	closeAll(p.Stdin, p.Stdout, p.Stderr)
}

func closeAll(pipes ...io.Closer) {
	for _, pipe := range pipes {
		_ = pipe.Close() // it may be nil or closed already, and has nothing to flush
	}
}
