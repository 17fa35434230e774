//go:build unix

package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// errRequestUnread means that a supervisor died before it had read its request, so
// that another can be given the same one without running anything twice.
var errRequestUnread = errors.New("the command's supervisor died before it could start the command")

// Run runs a command with no input and no terminal, until its program exits, its
// time is up or ctx ends. All that it started has been stopped when Run returns.
// An error means that it did not start.
func (p *Pool) Run(ctx context.Context, cmd *Command, stdout, stderr io.Writer) (Outcome, error) {
	if ctx.Err() != nil {
		return Outcome{Status: Canceled}, nil
	}
	out, err := p.takePipes(stdout, stderr)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot make pipes for the command's output: %w", err)
	}
	defer out.close()
	// Where orphans are not adopted, the plugin needs the command's process ID to
	// find them if the supervisor is killed.
	req := &request{files: out.writeEnds(), acknowledge: !adoptsOrphans}
	for attempt := 0; ; attempt++ {
		running, err := p.start(cmd, req)
		if err != nil {
			return Outcome{}, err
		}
		p.prepareSparePipes()
		outcome, err := running.wait(ctx, out)
		if !errors.Is(err, errRequestUnread) || attempt == maxIdle {
			return outcome, err
		}
	}
}

// StartOnTerminal starts a command with tty as its controlling terminal and as all three
// of its streams. The caller keeps tty, and must call [Running.Wait].
func (p *Pool) StartOnTerminal(cmd *Command, tty *os.File) (*Running, error) {
	return p.start(cmd, &request{files: []int{int(tty.Fd())}, terminal: true, acknowledge: true})
}

// StartWithPipes starts a command with the given files as its three streams. The
// caller keeps them, and must call [Running.Wait].
func (p *Pool) StartWithPipes(cmd *Command, stdin, stdout, stderr *os.File) (*Running, error) {
	return p.start(cmd, &request{files: []int{int(stdin.Fd()), int(stdout.Fd()), int(stderr.Fd())}, hasStdin: true, acknowledge: true})
}

// Running is a command that has been handed to a supervisor.
type Running struct {
	pool    *Pool
	handle  *handle
	timeout time.Duration
}

// Wait waits until the program exits, its time is up or ctx ends. All that the
// command started has been stopped when Wait returns.
func (r *Running) Wait(ctx context.Context) Outcome {
	outcome, _ := r.wait(ctx, &pipes{}) // a command that was acknowledged has started
	return outcome
}

func (p *Pool) start(cmd *Command, req *request) (*Running, error) {
	req.path, req.dir, req.args, req.env = cmd.Path, cmd.Dir, cmd.Args, cmd.Env
	if cmd.Sandbox != nil {
		req.sandboxed, req.rules = true, *cmd.Sandbox
	}
	files := req.files
	if cmd.Script != "" {
		script, err := scriptFile(cmd.Script)
		if err != nil {
			return nil, fmt.Errorf("cannot pass on a long command: %w", err)
		}
		defer script.Close()
		files = append(files, int(script.Fd()))
	}
	// Any of the idle supervisors may have been killed while it waited.
	for range maxIdle + 1 {
		h, err := p.take()
		if err != nil {
			return nil, err
		}
		h.leader = 0
		if h.control.send(req, files) != nil {
			h.shutdown()
			continue
		}
		running := &Running{pool: p, handle: h, timeout: cmd.Timeout}
		if !req.acknowledge {
			return running, nil
		}
		ack, err := h.await(context.Background(), &pipes{})
		switch {
		case err != nil:
			h.shutdown()
			if !errors.Is(err, errRequestUnread) {
				return nil, errors.New("the command's supervisor was killed as it started the command")
			}
		case ack.failure != "":
			p.put(h)
			return nil, ack.err()
		default:
			h.leader = ack.started
			return running, nil
		}
	}
	return nil, errRequestUnread
}

func scriptFile(text string) (*os.File, error) {
	file, err := anonymousFile()
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteAt([]byte(text), 0); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (r *Running) wait(ctx context.Context, out *pipes) (Outcome, error) {
	ctx, cancel := withTimeout(ctx, r.timeout)
	defer cancel()
	// The interruption comes from another goroutine, because this one may be
	// held up by whoever takes the output.
	interrupted := make(chan struct{})
	cancelInterrupt := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		r.handle.interrupt()
	})
	rep, err := r.handle.await(ctx, out)
	wasInterrupted := !cancelInterrupt()
	if wasInterrupted {
		<-interrupted
	}

	outcome := rep.outcome()
	reusable := !wasInterrupted && err == nil && !rep.interrupted && rep.survivors == 0
	if reusable {
		r.pool.put(r.handle)
	} else {
		orphans := r.handle.shutdown()
		if err != nil {
			outcome = Outcome{Status: Signaled, Signal: "SIGKILL", Stopped: max(0, orphans-1), Lost: !wasInterrupted}
		}
	}
	out.drain()
	switch {
	case rep.failure != "":
		return Outcome{}, rep.err()
	case wasInterrupted && (rep.interrupted || err != nil):
		outcome.Status = interruption(ctx)
	case errors.Is(err, errRequestUnread):
		return Outcome{}, err
	}
	return outcome, nil
}

// await copies output until the supervisor reports, or fails to.
func (h *handle) await(ctx context.Context, out *pipes) (rep report, err error) {
	// A command can suspend its supervisor unnoticed, so it is resumed regularly.
	const resumeInterval = time.Second
	var deadline time.Time
	for !out.copyUntilReadable(h.control.fd, resumeInterval) {
		h.process.Signal(unix.SIGCONT)
		switch {
		case ctx.Err() == nil:
		case deadline.IsZero():
			deadline = time.Now().Add(StopTimeout)
		case time.Now().After(deadline):
			h.process.Signal(unix.SIGKILL)
		}
	}
	_, err = h.control.receive(&rep)
	if errors.Is(err, unix.ECONNRESET) {
		err = errRequestUnread
	}
	return rep, err
}

func (r *report) err() error {
	if r.sandboxFailed {
		return fmt.Errorf("%w: %s", ErrSandbox, r.failure)
	}
	return errors.New(r.failure)
}

func (r *report) outcome() Outcome {
	outcome := Outcome{Status: Exited, Stopped: r.stopped, Survivors: r.survivors}
	if !r.status.Signaled() {
		outcome.ExitCode = r.status.ExitStatus()
		return outcome
	}
	outcome.Status, outcome.Signal = Signaled, unix.SignalName(r.status.Signal())
	if outcome.Signal == "" {
		outcome.Signal = "SIG" + strconv.Itoa(int(r.status.Signal()))
	}
	return outcome
}
