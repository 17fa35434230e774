package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// callWithPrompt makes one call in a session of its own. If the policy asks and a
// person is at the terminal, they are asked.
func (a *program) callWithPrompt(ctx context.Context, req gate.Request) (gate.Result, error) {
	host, session, err := a.openSession()
	if err != nil {
		return gate.Result{}, err
	}
	req.Client = "cli"
	session.Warm(req.Tool)
	tty := openTerminal()
	if tty == nil {
		return session.Call(ctx, req), nil
	}
	defer tty.Close()

	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	asker := &prompter{tty: tty, approvals: host.Approvals(), giveUp: giveUp}
	req.Approval = approval.AskOptions{Attended: true, Queued: func(p sdk.ApprovalRequest) { asker.show(ctx, p) }}
	req.Running = func(string) { asker.dismiss() }
	result := session.Call(ctx, req)
	asker.dismiss()

	switch {
	case errors.Is(context.Cause(ctx), prompt.ErrInterrupted):
		return result, interruptedCode(ctx)
	case !result.Ran && asker.err != nil:
		fmt.Fprintf(os.Stderr, "errand: %s\n", plaintext.Text(asker.err.Error()))
		return result, exitCode(exitRefused)
	}
	return result, nil
}

// openTerminal returns the terminal, or nil if nobody is looking at it: a
// program that starts errand with pipes may have a screen of its own there.
func openTerminal() *os.File {
	if !term.IsTerminal(int(os.Stdin.Fd())) && !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	tty, err := os.OpenFile(terminalDevice, os.O_RDWR, 0)
	if err != nil {
		return nil
	}
	return tty
}

// prompter shows one prompt at a time, in its own goroutine, while the call waits.
type prompter struct {
	tty       *os.File
	approvals *approval.Client
	giveUp    context.CancelCauseFunc

	cancel  context.CancelFunc
	showing sync.WaitGroup
	err     error // why the prompt could not answer; read it after dismiss
}

func (p *prompter) show(ctx context.Context, request sdk.ApprovalRequest) {
	p.dismiss()
	shown, cancel := context.WithCancel(ctx)
	p.cancel = cancel
	p.showing.Go(func() {
		answer, err := prompt.Ask(shown, p.tty, request)
		if err == nil {
			_, err = p.approvals.Answer(ctx, request.ID, answer)
		}
		// Either of these codes means that another approver has answered first.
		if err != nil && shown.Err() == nil && sdk.AsError(err).Code != sdk.CodeNotFound && sdk.AsError(err).Code != sdk.CodeConflict {
			p.err = err
			p.giveUp(err)
		}
	})
}

// dismiss takes the prompt down, and waits until the terminal is as it was.
func (p *prompter) dismiss() {
	if p.cancel != nil {
		p.cancel()
	}
	p.showing.Wait()
}

// failureCode is the exit code for a call that was not carried out.
func failureCode(ctx context.Context, result gate.Result) exitCode {
	switch result.Err.Code {
	case sdk.CodeDisabled, sdk.CodeNotGranted, sdk.CodeDenied, sdk.CodeApprovalRequired:
		return exitRefused
	}
	if ctx.Err() != nil {
		return interruptedCode(ctx)
	}
	return exitFailed
}
