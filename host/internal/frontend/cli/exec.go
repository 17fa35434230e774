package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

type execInput struct {
	Command   string `json:"command"`
	Directory string `json:"directory,omitempty"`
	Timeout   int    `json:"timeout_seconds,omitempty"`
}

func (a *program) execCommand() *cobra.Command {
	var input execInput
	cmd := &cobra.Command{
		Use:   "exec 'COMMAND'",
		Short: "Run a shell command as the agent, with live output",
		Long: `Run a shell command as the agent would: judged by the policy, in its workspace,
with no input, and recorded. If the policy asks, you are asked on this terminal.
Ctrl-C stops the command and all that it started.

The exit code is the command's own, or:
  124  it timed out
  125  errand failed
  126  it was refused
  128 and a signal's number, if that ended the command or errand`,
		Example: `  errand exec 'go test ./... | tail'
  errand exec --timeout 60 --directory web 'npm test'`,
		Annotations: map[string]string{runsTools: ""},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("exec takes the whole command as one argument, in quotes: errand exec 'ls -l'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			input.Command = args[0]
			return a.exec(cmd.Context(), input)
		},
	}
	cmd.Flags().StringVar(&input.Directory, "directory", "", "run in this `FOLDER`, from the workspace")
	cmd.Flags().IntVar(&input.Timeout, "timeout", 0, "stop after this many `SECONDS`, if that is sooner than the configured limit")
	return cmd
}

func (a *program) exec(ctx context.Context, input execInput) error {
	if !utf8.ValidString(input.Command + input.Directory) {
		return errors.New(`the command is not valid UTF-8; write other bytes as $'\xff'`)
	}
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	req := gate.Request{Tool: policy.CommandTool, Input: encoded}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if !a.json {
		req.Output = liveOutput(ctx, cancel)
	}
	result, err := a.callWithPrompt(ctx, req)
	if err != nil {
		return err
	}
	if a.json {
		if err := printJSON(result.JSON); err != nil {
			return err
		}
	}
	if result.Err != nil {
		if !a.json {
			fmt.Fprintf(os.Stderr, "errand: %s: %s\n", result.Err.Code, plaintext.Text(result.Err.Message))
		}
		return failureCode(ctx, result)
	}
	ending := record.ParseEnding(result.JSON)
	cause := context.Cause(ctx)
	if errors.Is(cause, syscall.EPIPE) {
		return exitCode(exitSignaled + syscall.SIGPIPE)
	}
	if _, failed := errors.AsType[*os.PathError](cause); failed {
		return cause
	}
	if !a.json {
		fmt.Fprint(os.Stderr, endingRemarks(ending))
	}
	return endingCode(ctx, ending)
}

// stalledReaderTimeout is how long a write may take once errand has been told to stop.
const stalledReaderTimeout = time.Second

// liveOutput passes output on as it is. When nobody reads it any more, as after
// `| head`, the command is stopped and its row closed, which dying of SIGPIPE
// would not do. A reader that has stalled holds up the command, but not its end.
func liveOutput(ctx context.Context, stop context.CancelCauseFunc) func(string, []byte) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	stalled := false
	return func(stream string, data []byte) {
		if stalled {
			return
		}
		out := os.Stdout
		if stream == record.Stderr {
			out = os.Stderr
		}
		written := make(chan struct{})
		go func() {
			defer close(written)
			if _, err := out.Write(data); err != nil {
				stop(err)
			}
		}()
		select {
		case <-written:
			return
		case <-ctx.Done():
		}
		select {
		case <-written:
		case <-time.After(stalledReaderTimeout):
			stalled = true
		}
	}
}

// endingRemarks says what the output and the exit code leave unsaid.
func endingRemarks(e record.Ending) string {
	var text strings.Builder
	switch {
	case e.Status == record.StatusTimedOut:
		text.WriteString("errand: the command timed out, and was stopped\n")
	case e.Status == record.StatusSignaled:
		fmt.Fprintf(&text, "errand: the command was ended by %s\n", plaintext.Line(e.Signal))
	case e.Status == record.StatusExited && e.StoppedProcesses == 1:
		text.WriteString("errand: stopped 1 process that the command left running\n")
	case e.Status == record.StatusExited && e.StoppedProcesses > 1:
		fmt.Fprintf(&text, "errand: stopped %d processes that the command left running\n", e.StoppedProcesses)
	}
	return text.String()
}

func endingCode(ctx context.Context, e record.Ending) exitCode {
	switch {
	case e.Status == record.StatusExited && e.ExitCode != nil:
		return exitCode(*e.ExitCode)
	case e.Status == record.StatusTimedOut:
		return exitTimedOut
	case e.Status == record.StatusSignaled:
		return exitCode(exitSignaled + signalNumber(e.Signal))
	}
	return interruptedCode(ctx)
}
