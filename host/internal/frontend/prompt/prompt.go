// Package prompt shows approval requests to a person, as text or at a terminal,
// and takes their answers.
package prompt

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/sdk"
)

// typeAheadPause is how long the keyboard must rest before a prompt appears.
const typeAheadPause = 250 * time.Millisecond

// These end a question without an answer. Only [Watch] offers them.
var (
	errSkip = errors.New("skipped")
	errQuit = errors.New("quit")
)

// Ask shows a request on a terminal and returns the person's answer, for
// [approval.Client.Answer]. What was typed before it appeared answers nothing. It returns
// when ctx ends, returns [ErrInterrupted] for Ctrl-C, and has restored the
// terminal by the time it returns.
func Ask(ctx context.Context, tty *os.File, p sdk.ApprovalRequest) (sdk.Answer, error) {
	t, err := openTerminal(tty, display(tty))
	if err != nil {
		return sdk.Answer{}, err
	}
	defer t.close()
	if err := t.discardTypeAhead(ctx, typeAheadPause); err != nil {
		return sdk.Answer{}, err
	}
	// The session of `errand exec` is this one call.
	p.SessionEnded = true
	q := &question{terminal: t, request: p}
	q.show(false)
	answer, err := q.ask(ctx)
	if err != nil {
		t.print("\n")
		return sdk.Answer{}, err
	}
	answer.Approver = approval.Operator("terminal")
	return answer, nil
}

// question is one request on a terminal.
type question struct {
	*terminal
	request  sdk.ApprovalRequest
	watching bool // whether to offer skip and quit
	cut      bool // whether the screen lacks part of the request
}

func (q *question) show(whole bool) {
	var text string
	text, q.cut = render(q.request, Style{Color: q.Color, Whole: whole})
	q.print(text)
}

func (q *question) choices() []choice {
	choices := []choice{{"y", "approve"}, {"n", "deny"}, {"m", "deny with a note"}}
	if q.request.Exact != nil {
		if !q.request.SessionEnded {
			choices = append(choices, choice{"s", "session"})
		}
		choices = append(choices, choice{"a", "always"})
	}
	if q.cut {
		choices = append(choices, choice{"v", "view all"})
	}
	if q.watching {
		choices = append(choices, choice{"k", "skip"}, choice{"q", "quit"})
	}
	return choices
}

func (q *question) ask(ctx context.Context) (sdk.Answer, error) {
	for {
		key, err := q.choose(ctx, q.choices()...)
		var answer *sdk.Answer // stays nil when the person goes back
		switch key {
		case "y":
			answer = &sdk.Answer{Approve: true, Scope: sdk.ScopeOnce}
		case "n":
			answer = &sdk.Answer{}
		case "m":
			answer, err = q.denyWithNote(ctx)
		case "s":
			answer, err = q.remember(ctx, sdk.ScopeSession)
		case "a":
			answer, err = q.remember(ctx, sdk.ScopeAlways)
		case "v":
			q.show(true)
		case "k":
			err = errSkip
		case "q":
			err = errQuit
		}
		if err != nil {
			return sdk.Answer{}, err
		}
		if answer != nil {
			return *answer, nil
		}
	}
}

// remember shows what would be saved, and has the person confirm it.
func (q *question) remember(ctx context.Context, scope sdk.Scope) (*sdk.Answer, error) {
	q.print(Remembering(q.request, scope), "\n", Proposals(q.request))
	choices := []choice{{"y", "save exact"}}
	if q.request.Widened != nil {
		choices = append(choices, choice{"w", "save widened"})
	}
	key, err := q.choose(ctx, append(choices, choice{"n", "go back"})...)
	if err != nil || key == "n" {
		return nil, err
	}
	return &sdk.Answer{Approve: true, Scope: scope, Widen: key == "w"}, nil
}

func (q *question) denyWithNote(ctx context.Context) (*sdk.Answer, error) {
	q.print("Note for the agent (Enter denies, Esc goes back): ")
	var note []rune
	erase := func(n int) {
		note = note[:len(note)-n]
		q.print(strings.Repeat("\b \b", n))
	}
	for {
		input, err := q.read(ctx)
		if err != nil {
			return nil, err
		}
		if input == keyEscape {
			q.print("\n")
			return nil, nil
		}
		input, _, _ = strings.Cut(input, keyEscape) // such as an arrow key
		for _, r := range input {
			switch {
			case r == '\r' || r == '\n':
				q.print("\n")
				return &sdk.Answer{Note: strings.TrimSpace(string(note))}, nil
			case r == keyErase || r == '\b':
				erase(min(1, len(note)))
			case r == keyKillLine:
				erase(len(note))
			case unicode.IsPrint(r):
				note = append(note, r)
				q.print(string(r))
			}
		}
	}
}

// Confirm asks whether to save what a person has just been shown. Like [Ask],
// it takes no answer that was typed ahead.
func Confirm(ctx context.Context, tty, out *os.File) (bool, error) {
	t, err := openTerminal(tty, out)
	if err != nil {
		return false, err
	}
	defer t.close()
	if err := t.discardTypeAhead(ctx, typeAheadPause); err != nil {
		return false, err
	}
	key, err := t.choose(ctx, choice{"y", "approve and save"}, choice{"n", "leave it waiting"})
	if err != nil {
		t.print("\n")
	}
	return key == "y", err
}
