package ripgrep

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/errand/errand/sdk"
)

const (
	maxStderrBytes = 1 << 20
	// pipeGrace bounds the wait for rg's pipes: it may be a script, whose children can hold them open.
	pipeGrace = time.Second
)

// process is a running rg.
type process struct {
	cmd    *exec.Cmd
	stdout io.Reader
	stderr headBuffer
	forget func() bool
}

// command prepares a run of rg that ends with ctx. Its stdin is the null device.
func command(ctx context.Context, config *sdk.Config, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	// Never nil, which would stand for the plugin's own environment.
	cmd.Env = append([]string{}, config.Environment.Host...)
	cmd.WaitDelay = pipeGrace
	confine(cmd)
	return cmd
}

func start(ctx context.Context, config *sdk.Config, program, dir string, args []string, stdin io.Reader) (*process, error) {
	p := &process{cmd: command(ctx, config, program, args...)}
	p.cmd.Dir, p.cmd.Stdin, p.cmd.Stderr = dir, stdin, &p.stderr
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, unavailable("cannot start rg: %v", err)
	}
	// An rg that is stuck on a dead mount may not die, but the read must return.
	p.stdout, p.forget = stdout, context.AfterFunc(ctx, func() { _ = stdout.Close() })
	return p, nil
}

// wait returns the whole lines that rg wrote to stderr, and how it ended. Soon
// after ctx has ended, it gives up on an rg that does not die, and returns neither.
func (p *process) wait(ctx context.Context) (stderr string, state exitState) {
	defer p.forget()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = p.cmd.Wait() // ProcessState tells more
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		select {
		case <-ended:
		case <-time.After(2 * pipeGrace):
			return "", exitState{}
		}
	}
	kept := p.stderr.kept
	return string(kept[:bytes.LastIndexByte(kept, '\n')+1]), exitState{p.cmd.ProcessState}
}

// exitState reads rg's exit codes: 0 for a match, 1 for none, 2 for an error.
type exitState struct{ *os.ProcessState }

// failed holds after a bad pattern, but also after one unreadable file among many.
func (s exitState) failed() bool { return s.ExitCode() == 2 }

func (s exitState) crashed() bool { return s.ExitCode() < 0 || s.ExitCode() > 2 }

// headBuffer keeps the start of what is written to it.
type headBuffer struct{ kept []byte }

func (b *headBuffer) Write(data []byte) (int, error) {
	b.kept = append(b.kept, data[:min(len(data), maxStderrBytes-len(b.kept))]...)
	return len(data), nil
}
