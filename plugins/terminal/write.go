package terminal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"time"

	"github.com/errand/errand/sdk"
)

const (
	// maxInput is the most that one call types, in bytes.
	maxInput = 1 << 20
	// writeTimeout is how long a program may leave its input unread.
	writeTimeout = 5 * time.Second
)

type writeInput struct {
	TerminalID string `json:"terminal_id"`
	Input      string `json:"input"`

	terminal *terminal
}

// onlyInterrupts reports whether the input is nothing but Ctrl-C.
func (in *writeInput) onlyInterrupts() bool { return strings.Trim(in.Input, "\x03") == "" }

type writeResult struct {
	BytesWritten int `json:"bytes_written"`
}

func writeTool(all *registry) sdk.Tool[writeInput, writeResult] {
	return sdk.Tool[writeInput, writeResult]{
		Name:         "terminal_write",
		Title:        "Type into a terminal",
		Description:  `Type into a terminal, exactly as given: end a line with \n; \u0003 is Ctrl-C, \u0004 Ctrl-D.`,
		Capability:   capability,
		OpenWorld:    true,
		RunsCommands: true,
		Plan: func(_ context.Context, call *sdk.Call, in *writeInput) (plan sdk.Plan, err error) {
			switch {
			case in.Input == "":
				return plan, sdk.Errorf(sdk.CodeInvalidArgument, `the input is empty; to press Enter, give "\n"`)
			case len(in.Input) > maxInput:
				return plan, sdk.Errorf(sdk.CodeTooLarge, "the input is %d bytes, and the limit is 1 MiB; put it in a file", len(in.Input))
			}
			in.terminal, err = all.find(call, in.TerminalID)
			if err != nil {
				return plan, err
			}
			t := in.terminal
			if in.onlyInterrupts() {
				return sdk.Plan{NoEffect: true}, nil // it does no more than terminal_stop
			}
			plan = sdk.Effects(sdk.Use())
			plan.Background = true // what is typed runs after the call
			// A terminal keeps the sandbox it started with, which may no longer be the operator's.
			plan.Sandboxed = t.sandbox != nil && reflect.DeepEqual(t.sandbox, call.Execution.Sandbox)
			if call.WantPreview {
				plan.Preview = sdk.Preview{Title: fmt.Sprintf("type into the terminal that runs %q", t.title), Body: in.Input}
			}
			return plan, nil
		},
		Run: func(ctx context.Context, call *sdk.Call, in *writeInput) (writeResult, error) {
			if !in.onlyInterrupts() {
				all.background.assign(in.terminal, call.ID)
			}
			return writeResult{BytesWritten: len(in.Input)}, in.terminal.write(ctx, in.Input)
		},
	}
}

func (t *terminal) write(ctx context.Context, input string) error {
	t.typing.Lock()
	defer t.typing.Unlock()
	if t.hasEnded() {
		return sdk.Errorf(sdk.CodeConflict, "the terminal's command %s; terminal_read has its last output", t.state())
	}
	if err := t.checkLineLength(input); err != nil {
		return err
	}
	// Writing in small pieces restarts the time-out for a slow reader, and lets a
	// cancellation be noticed.
	const piece = 1 << 10
	for written := 0; written < len(input); {
		_ = t.master.SetWriteDeadline(time.Now().Add(writeTimeout)) // if it is closed, the write will say so
		n, err := t.master.WriteString(input[written:min(written+piece, len(input))])
		written += n
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return sdk.Errorf(sdk.CodeUnavailable, "the program is not reading its input: %d of %d bytes were typed; see terminal_read", written, len(input))
		case err != nil:
			return sdk.Errorf(sdk.CodeConflict, "the terminal's command ended when %d of %d bytes had been typed; see terminal_read", written, len(input))
		case written < len(input) && ctx.Err() != nil:
			return sdk.Errorf(sdk.CodeUnavailable, "the call was canceled when %d of %d bytes had been typed", written, len(input))
		}
	}
	return nil
}

// checkLineLength refuses input of which the kernel would silently drop a part. A
// line may be typed in several calls, so it remembers how long the last one is.
func (t *terminal) checkLineLength(input string) error {
	// Besides Enter, Ctrl-C, Ctrl-D and Ctrl-U leave the kernel's line empty.
	const lineEnds = "\n\r\x03\x04\x15"
	limit := lineLimit(t.master)
	if limit == 0 {
		t.lineLength = 0
		return nil
	}
	length := t.lineLength
	for i := range len(input) {
		length++
		if strings.IndexByte(lineEnds, input[i]) >= 0 {
			length = 0
		}
		if length > limit {
			return sdk.Errorf(sdk.CodeTooLarge, "the input makes a line of over %d bytes, and this terminal would drop the rest; nothing was typed. Use shorter lines, or a file", limit)
		}
	}
	t.lineLength = length
	return nil
}

// answerQueries types the screen's answers, until the screen is closed.
func (t *terminal) answerQueries() {
	for answer := range t.screen.answers {
		t.typing.Lock()
		// A program that does not read its input gets no answer, and holds up no call.
		_ = t.master.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
		_, _ = t.master.Write(answer)
		t.typing.Unlock()
	}
}

func (r *writeResult) Text() string {
	unit := "bytes"
	if r.BytesWritten == 1 {
		unit = "byte"
	}
	return fmt.Sprintf("Typed %d %s. Call terminal_read for the response.\n", r.BytesWritten, unit)
}
