// Package supervisor runs a command so that nothing it starts outlives it.
//
// On Unix each running command has a supervisor: this same binary, started
// again under another name, which starts the command, waits for it and stops
// what it leaves. A supervisor holds one end of a socket, the lifeline, and cleans up when
// the other end closes, so it also does when the plugin is killed. On Linux it
// is a subreaper, to which every orphan of the command returns. Starting one
// costs more than a small command does, so a [Pool] keeps them for reuse.
//
// On Windows a Job Object does the same work.
package supervisor

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/errand/errand/internal/sandbox"
)

const (
	// gracePeriod is the time between TERM and KILL.
	gracePeriod = time.Second
	// OrphanLifetime is how long a command may go on after its plugin has died.
	OrphanLifetime = gracePeriod + 250*time.Millisecond
)

// Command is a program to run.
type Command struct {
	// Path is the absolute path of the program, and Args its whole argv.
	Path string
	Args []string
	// Env is the whole environment, as NAME=VALUE.
	Env []string
	// Dir is the working directory.
	Dir string
	// Script, unless empty, can be read from descriptor 3, or on Windows from
	// stdin. It carries what does not fit in an argument.
	Script string
	// Timeout is zero for no limit.
	Timeout time.Duration
	// Sandbox, unless nil, confines the command.
	Sandbox *sandbox.Rules
}

// Spawner starts a supervisor that has the given ends of its two sockets.
type Spawner func(control, lifeline int) (Process, error)

// Process is a supervisor's process, whoever started it.
type Process interface {
	// Signal may be called until Wait is.
	Signal(signal syscall.Signal)
	// Wait waits for the supervisor to end. If it was killed, Wait kills what it
	// left and returns how many processes that were. Leader is the process ID of
	// its command, if known.
	Wait(leader int) (orphans int)
}

// Status says how a command ended.
type Status string

// The ways in which a command ends.
const (
	Exited   Status = "exited"
	Signaled Status = "signaled"
	TimedOut Status = "timed_out"
	Canceled Status = "canceled"
)

// Outcome is how a command ended.
type Outcome struct {
	Status Status
	// ExitCode is meaningful when Status is Exited.
	ExitCode int
	// Signal names the signal that ended the program, such as "SIGTERM".
	Signal string
	// Stopped counts the processes, besides the program, that had to be stopped.
	Stopped int
	// Survivors counts those that could not be, such as another user's.
	Survivors int
	// Lost says that the supervisor was killed, and the command because of that.
	Lost bool
}

// ErrSandbox is wrapped by the error of a command that could not be confined.
var ErrSandbox = errors.New("the sandbox cannot be enforced")

// ErrClosed is returned by a [Pool] that has been closed.
var ErrClosed = errors.New("the plugin is shutting down")

var errTimedOut = errors.New("the command's time ran out")

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, timeout, errTimedOut)
}

// interruption is the status of a command that was stopped because ctx ended.
func interruption(ctx context.Context) Status {
	if errors.Is(context.Cause(ctx), errTimedOut) {
		return TimedOut
	}
	return Canceled
}
