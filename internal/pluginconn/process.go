package pluginconn

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/wire"
)

// process is a plugin's process, as a go-plugin runner. go-plugin's own runner
// would hand the plugin the host's stdin, wait for as long as a descendant
// holds a pipe, and panic over some lines of log.
type process struct {
	cmd   *exec.Cmd
	token string
	log   *logReader
	done  chan struct{}

	// go-plugin reads the plugin's first line of stdout from here.
	handshakeReader *io.PipeReader
	handshakeWriter *io.PipeWriter

	mu        sync.Mutex
	stdin     *os.File // the plugin exits when this is closed
	handshake string
	running   bool
	cause     error // why the host ended it
}

func newProcess(opts Options, token string) *process {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "PLUGIN_") // meant for a plugin above this host
	})
	p := &process{
		cmd: &exec.Cmd{
			Path: opts.Path, Args: []string{opts.Path}, Dir: filepath.Dir(opts.Path),
			Env: append(inherited, opts.Env...), SysProcAttr: processAttributes(),
		},
		token: token,
		log:   &logReader{logger: opts.Logger},
		done:  make(chan struct{}),
	}
	p.handshakeReader, p.handshakeWriter = io.Pipe()
	return p
}

// Start implements runner.Runner.
func (p *process) Start(context.Context) error {
	started := make(chan error)
	go func() {
		// The signal for a parent's death comes when the thread that started the
		// child ends, so that thread stays here for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		stdout, stderr, err := p.spawn()
		started <- err
		if err == nil {
			p.readAndWait(stdout, stderr)
		}
	}()
	return <-started
}

func (p *process) spawn() (stdout, stderr *os.File, err error) {
	childIn, stdin, err1 := os.Pipe()
	stdout, childOut, err2 := os.Pipe()
	stderr, childErr, err3 := os.Pipe()
	defer closeAll(childIn, childOut, childErr)

	p.mu.Lock()
	defer p.mu.Unlock()
	err = errors.Join(p.cause, err1, err2, err3)
	if err == nil {
		_, err = stdin.WriteString(p.token + "\n")
	}
	if err == nil {
		p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, childErr
		err = p.startRetryingIfBusy()
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, nil, err
	}
	p.stdin, p.running = stdin, true
	return stdout, stderr, nil
}

// startRetryingIfBusy retries on ETXTBSY, which comes while another forked
// process still has a newly written binary open.
func (p *process) startRetryingIfBusy() error {
	for tries := 1; ; tries++ {
		err := p.cmd.Start()
		if !errors.Is(err, syscall.ETXTBSY) || tries == 50 {
			return err
		}
		old := p.cmd // a Cmd starts only once
		p.cmd = &exec.Cmd{
			Path: old.Path, Args: old.Args, Dir: old.Dir, Env: old.Env, SysProcAttr: old.SysProcAttr,
			Stdin: old.Stdin, Stdout: old.Stdout, Stderr: old.Stderr,
		}
		time.Sleep(10 * time.Millisecond)
	}
}

// readAndWait reads the process's output until it has ended, and reaps it.
func (p *process) readAndWait(stdout, stderr *os.File) {
	var readers sync.WaitGroup
	readers.Go(func() { p.readHandshake(stdout) })
	readers.Go(func() { p.log.read(stderr) })

	if awaitExit(p.cmd.Process) {
		p.abort(nil) // kills what is left in its group, before Wait frees the group's id for reuse
		p.setEnded()
	}
	_ = p.cmd.Wait() // exitError reads the state
	p.setEnded()
	p.disconnect()

	// A descendant may hold the pipes for ever.
	giveUp := time.AfterFunc(250*time.Millisecond, func() { closeAll(stdout, stderr, p.handshakeReader) })
	readers.Wait()
	giveUp.Stop()
	closeAll(stdout, stderr)
}

func (p *process) setEnded() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = false
}

func (p *process) readHandshake(stdout io.Reader) {
	line, _ := bufio.NewReader(stdout).ReadSlice('\n') // a partial line is shown as it is
	handshake := strings.TrimSpace(string(line))
	p.mu.Lock()
	p.handshake = handshake
	p.mu.Unlock()
	if len(line) > 0 {
		_, _ = io.WriteString(p.handshakeWriter, handshake+"\n") // fails only when nobody waits
	}
	_ = p.handshakeWriter.Close()
	_, _ = io.Copy(io.Discard, stdout)
}

// disconnect closes stdin, which tells the plugin to exit.
func (p *process) disconnect() {
	p.mu.Lock()
	defer p.mu.Unlock()
	closeAll(p.stdin)
}

// setCause notes why the host is about to end the process, unless there is an
// earlier cause or the process has exited by itself.
func (p *process) setCause(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	exited := p.stdin != nil && !p.running
	if p.cause == nil && !exited {
		p.cause = cause
	}
}

// abort kills the process and its group.
func (p *process) abort(cause error) {
	p.setCause(cause)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running {
		killGroup(p.cmd.Process)
	}
}

// exitError says why the process ended. It may be called once done is closed.
func (p *process) exitError() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cause != nil {
		return p.cause
	}
	return &exit{state: p.cmd.ProcessState, lastLine: p.log.lastLine()}
}

// exit is the error of a process that ended by itself.
type exit struct {
	state    *os.ProcessState
	lastLine string
}

func (e *exit) Error() string {
	if e.lastLine == "" {
		return fmt.Sprintf("it exited (%s)", e.state)
	}
	return fmt.Sprintf("it exited (%s) after saying %q", e.state, e.lastLine)
}

// ForLog returns an error without the last line of a plugin that has exited. That
// line may quote a call's input or a secret, and nothing masks the log.
func ForLog(err error) error {
	if e, ok := errors.AsType[*exit](err); ok {
		return &exit{state: e.state}
	}
	return err
}

// explainStart turns go-plugin's failure to start a plugin into a message for the operator.
func (p *process) explainStart(err error) error {
	if p.ID() == "" {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op == "fork/exec" {
			return fmt.Errorf("%s cannot be run: %w", p.cmd.Path, pathErr.Err)
		}
		return fmt.Errorf("it cannot be started: %w", err)
	}
	p.abort(nil)
	<-p.done
	ours := strconv.Itoa(int(wire.Handshake.ProtocolVersion))
	fields := strings.Split(p.handshake, "|")
	shown := plaintext.Clip(p.handshake, 200)
	switch {
	case p.handshake == "":
		// It is not wrapped, so that the log keeps the last line: the plugin has seen no call yet.
		return errors.New(p.exitError().Error() + " before its handshake")
	case len(fields) < 4:
		return fmt.Errorf("it printed %q where its handshake belongs; a plugin prints nothing else to stdout", shown)
	case fields[1] != ours:
		return fmt.Errorf("it speaks protocol version %.20s, and this errand speaks version %s; install a build of it for this errand", fields[1], ours)
	}
	return fmt.Errorf("its handshake %q failed: %w", shown, err)
}

// The rest of runner.Runner.

func (p *process) Stdout() io.ReadCloser         { return p.handshakeReader }
func (*process) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (p *process) Name() string                  { return p.cmd.Path }
func (*process) Diagnose(context.Context) string { return "" }

func (p *process) ID() string {
	if p.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(p.cmd.Process.Pid)
}

func (p *process) Wait(context.Context) error {
	<-p.done
	return nil
}

func (p *process) Kill(context.Context) error {
	p.abort(nil)
	return nil
}

func (*process) PluginToHost(network, address string) (string, string, error) {
	return network, address, requireLocal(network, address)
}

func (*process) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}

func closeAll(closers ...io.Closer) {
	for _, c := range closers {
		_ = c.Close() // pipes, some of them nil or closed already
	}
}
