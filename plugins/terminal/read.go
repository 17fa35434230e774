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
	// untilWait and exitWait are the default waits for a pattern and for the exit.
	// Many clients give up on a call after a minute.
	untilWait = 10 * time.Second
	exitWait  = 50 * time.Second
	maxWait   = 10 * time.Minute
	// quietTime is the pause in output that ends a wait for no pattern.
	quietTime = 250 * time.Millisecond
	// maxPattern is the longest pattern, in bytes.
	maxPattern = 4 << 10
)

type readInput struct {
	TerminalID  string   `json:"terminal_id"`
	WaitSeconds *float64 `json:"wait_seconds,omitempty" minimum:"0" jsonschema:"Default 0; until: 10; until_exit: 50"`
	Until       string   `json:"until,omitempty" jsonschema:"Regex to wait for"`
	UntilExit   bool     `json:"until_exit,omitempty"`
	Screen      bool     `json:"screen,omitempty" jsonschema:"Show the display instead"`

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

	isScreen bool
}

func readTool(all *registry) sdk.Tool[readInput, readResult] {
	return sdk.Tool[readInput, readResult]{
		Name:         "terminal_read",
		Title:        "Read a terminal",
		Description:  "Return a terminal's new output. A wait ends at the exit, when until matches, or else when output pauses.",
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
			switch {
			case in.until != nil:
				t.awaitMatch(waiting, call, in)
			case in.UntilExit:
				t.await(waiting, nil, nil)
			default:
				t.awaitPause(waiting)
			}
			// A canceled call's result reaches nobody, so the output stays for the next.
			if err := canceled(ctx); err != nil {
				return readResult{}, err
			}
			return t.read(call, in), nil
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
	in.until, err = regexp.Compile("(?m)" + in.Until)
	if err != nil {
		cause := strings.Replace(err.Error(), "`(?m)", "`", 1) // the flag is not the caller's
		return sdk.Errorf(sdk.CodeInvalidArgument, "until is not a regular expression in RE2's syntax: %s", cause)
	}
	return nil
}

func (in *readInput) wait() time.Duration {
	switch {
	case in.WaitSeconds != nil:
		return time.Duration(min(*in.WaitSeconds, maxWait.Seconds()) * float64(time.Second))
	case in.UntilExit:
		return exitWait
	case in.until != nil:
		return untilWait
	}
	return 0
}

// awaitMatch waits until the unread output or the screen matches, or the command or ctx ends.
func (t *terminal) awaitMatch(ctx context.Context, call *sdk.Call, in *readInput) {
	for {
		began := time.Now()
		raw, _, changed := t.peek(!in.Screen)
		text := transcript.Clean(raw)
		if in.Screen {
			text = t.screen.text(call)
		}
		if in.until.MatchString(text) {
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

func (t *terminal) read(call *sdk.Call, in *readInput) readResult {
	// The state comes first: once it says ended, no output can follow.
	r := readResult{state: t.state()}
	taken := t.take(call.Execution.OutputBytes)
	if in.Screen {
		taken = transcript.NewStream(call.Execution.OutputBytes)
		_, _ = io.WriteString(&taken, t.screen.text(call))
		r.isScreen = true
	}
	_, _ = io.WriteString(call.Stdout(), taken.MaskedRaw(call))
	if in.until != nil {
		r.Matched = new(in.until.MatchString(transcript.Clean(taken.Raw())))
	}

	// In JSON a byte of output takes from one to six, so the budget is lowered until the result fits.
	budget := call.Execution.OutputBytes
	for {
		r.Output, r.DroppedBytes = taken.Text(budget, call)
		r.Output = call.MaskPiece(r.Output) // two reads may divide a secret
		r.Notes = t.notes(call, &r)
		excess := call.Overflow(&r)
		if excess == 0 || budget == 0 {
			return r
		}
		budget = min(budget, len(r.Output))
		budget = max(budget-excess, budget/2)
	}
}

func (t *terminal) notes(call *sdk.Call, r *readResult) (notes []string) {
	if r.isScreen && t.screen.cropped {
		notes = append(notes, fmt.Sprintf("The terminal is too large for a true screen: this one has %d columns and %d rows.", t.screen.cols, t.screen.rows))
	}
	if r.DroppedBytes > 0 {
		advice := "Read more often."
		if call.Offers("read_output") {
			advice = fmt.Sprintf("Read more often, or call read_output with call_id %q for more.", call.ID)
		}
		notes = append(notes, fmt.Sprintf("%d bytes were dropped from the middle. %s", r.DroppedBytes, advice))
	}
	if t.sandbox != nil {
		if explanation := command.Explain(t.sandbox, r.Output); explanation != "" {
			notes = append(notes, explanation)
		}
	}
	return notes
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
	switch {
	case r.isScreen && r.Output == "":
		return b.String() + " The screen is blank.\n"
	case r.isScreen:
		return b.String() + "\n--- screen ---\n" + r.Output
	case r.Output == "":
		return b.String() + " No new output.\n"
	}
	return b.String() + "\n--- output ---\n" + r.Output
}
