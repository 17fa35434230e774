package terminal

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

const (
	// untilWait is how long a pattern is waited for by default, and maxWait at most.
	untilWait = 10 * time.Second
	maxWait   = 10 * time.Minute
	// quietTime is the pause in output that ends a wait for no pattern.
	quietTime = 250 * time.Millisecond
	// maxPattern is the longest pattern, in bytes.
	maxPattern = 4 << 10
)

type readInput struct {
	TerminalID  string   `json:"terminal_id"`
	WaitSeconds *float64 `json:"wait_seconds,omitempty" minimum:"0" jsonschema:"Longest wait. Default 0, or 10 with until"`
	Until       string   `json:"until,omitempty" jsonschema:"Regular expression to wait for"`

	until *regexp.Regexp
}

type readResult struct {
	Output string `json:"output"`
	state
	// Matched says whether until was found, when it was given.
	Matched *bool `json:"matched,omitempty"`
	// DroppedBytes counts what is missing from the middle of Output.
	DroppedBytes int64    `json:"dropped_bytes"`
	Notes        []string `json:"notes,omitempty"`
}

func readTool(all *registry) sdk.Tool[readInput, readResult] {
	return sdk.Tool[readInput, readResult]{
		Name:  "terminal_read",
		Title: "Read a terminal",
		Description: "Return a terminal's output since the last read, and whether it still runs. " +
			"A wait ends when the command exits, until matches or, without until, new output pauses.",
		Capability:   capability,
		ReadOnly:     true,
		RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *readInput) (sdk.Plan, error) {
			if err := in.compile(); err != nil {
				return sdk.Plan{}, err
			}
			return planNoEffect(ctx, call, in)
		},
		Run: func(ctx context.Context, call *sdk.Call, in *readInput) (readResult, error) {
			t, err := all.find(call, in.TerminalID)
			if err != nil {
				return readResult{}, err
			}
			waiting, cancel := context.WithTimeout(ctx, in.wait())
			defer cancel()
			if in.until != nil {
				t.awaitMatch(waiting, in.until)
			} else {
				t.awaitPause(waiting)
			}
			// A canceled call's result reaches nobody, so the output stays for the next.
			if err := canceled(ctx); err != nil {
				return readResult{}, err
			}
			return t.read(call, in.until), nil
		},
	}
}

func (in *readInput) compile() error {
	if in.Until == "" {
		return nil
	}
	if len(in.Until) > maxPattern {
		return sdk.Errorf(sdk.CodeTooLarge, "until is %d bytes, and the limit is 4 KiB; wait for a short part of the output", len(in.Until))
	}
	var err error
	if in.until, err = regexp.Compile("(?m)" + in.Until); err != nil {
		cause := strings.Replace(err.Error(), "`(?m)", "`", 1) // the flag is not the caller's
		return sdk.Errorf(sdk.CodeInvalidArgument, "until is not a regular expression in RE2's syntax: %s", cause)
	}
	return nil
}

func (in *readInput) wait() time.Duration {
	switch {
	case in.WaitSeconds != nil:
		return time.Duration(min(*in.WaitSeconds, maxWait.Seconds()) * float64(time.Second))
	case in.until != nil:
		return untilWait
	}
	return 0
}

// awaitMatch waits until the unread output matches, or the command or ctx ends.
func (t *terminal) awaitMatch(ctx context.Context, pattern *regexp.Regexp) {
	for {
		began := time.Now()
		raw, _, changed := t.peek(true)
		if pattern.MatchString(transcript.Clean(raw)) {
			return
		}
		// Resting as long as the look took keeps a flood from taking a whole processor.
		if t.await(ctx, nil, time.After(time.Since(began))) == over || t.await(ctx, changed, nil) == over {
			return
		}
	}
}

// awaitPause waits until there is output and it has paused, or the command or ctx ends.
func (t *terminal) awaitPause(ctx context.Context) {
	for {
		_, size, changed := t.peek(false)
		var pause <-chan time.Time
		if size > 0 {
			pause = time.After(quietTime)
		}
		if t.await(ctx, changed, pause) != moreOutput {
			return
		}
	}
}

type event int

const (
	over event = iota
	moreOutput
	timePassed
)

func (t *terminal) await(ctx context.Context, changed <-chan struct{}, timer <-chan time.Time) event {
	select {
	case <-ctx.Done():
		return over
	case <-t.ended:
		return over
	case <-changed:
		return moreOutput
	case <-timer:
		return timePassed
	}
}

func (t *terminal) read(call *sdk.Call, until *regexp.Regexp) readResult {
	// The state comes first: once it says ended, no output can follow.
	r := readResult{state: t.state()}
	taken := t.take(call.Execution.OutputBytes)
	r.Output, r.DroppedBytes = taken.Text(call.Execution.OutputBytes, call)
	r.Output = call.MaskPiece(r.Output) // two reads may divide a secret
	_, _ = io.WriteString(call.Stdout(), taken.MaskedRaw(call))
	if until != nil {
		r.Matched = new(until.MatchString(transcript.Clean(taken.Raw())))
	}
	if r.DroppedBytes > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d bytes were dropped from the middle. Read more often, or call read_output with call_id %q for more.", r.DroppedBytes, call.ID))
	}
	if t.sandbox != nil {
		if explanation := command.Explain(t.sandbox, r.Output); explanation != "" {
			r.Notes = append(r.Notes, explanation)
		}
	}
	return r
}

func (r *readResult) Text() string {
	var b strings.Builder
	b.WriteString("The command " + r.String() + ".")
	if r.Matched != nil && !*r.Matched {
		b.WriteString(" The output did not match until.")
	}
	for _, note := range r.Notes {
		b.WriteString("\n" + note)
	}
	if r.Output == "" {
		return b.String() + " No new output.\n"
	}
	return b.String() + "\n--- output ---\n" + r.Output
}
