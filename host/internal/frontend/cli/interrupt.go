package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// interruption is the cause of a context that a signal ended.
type interruption struct{ signal syscall.Signal }

func (i interruption) Error() string      { return i.signal.String() + " signal received" }
func (interruption) Is(target error) bool { return target == context.Canceled }

// untilInterrupted returns the context that ends at the first signal to stop. A
// second one does not wait for the clean-up.
var untilInterrupted = sync.OnceValue(func() context.Context {
	signals := make(chan os.Signal, 1)
	hangUps := signals
	if signal.Ignored(syscall.SIGHUP) {
		// Under nohup the signal is caught and dropped. If it stayed ignored,
		// commands and terminals would inherit that.
		hangUps = make(chan os.Signal, 1)
	}
	signal.Notify(hangUps, syscall.SIGHUP)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)

	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		first := <-signals
		signal.Stop(signals)
		cancel(interruption{first.(syscall.Signal)})
	}()
	return ctx
})

// interruptedCode is the exit code that a shell would report for the signal
// that ended ctx. A Ctrl-C that a prompt read as a key counts as SIGINT.
func interruptedCode(ctx context.Context) exitCode {
	if i, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		return exitCode(exitSignaled + i.signal)
	}
	return exitCode(exitSignaled + syscall.SIGINT)
}

// readStdin gives up at a signal to stop, which the read itself cannot.
func readStdin(read func(io.Reader) ([]byte, error)) ([]byte, error) {
	ctx := untilInterrupted()
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read(os.Stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, interruptedCode(ctx)
	}
}
