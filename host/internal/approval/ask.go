package approval

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// AskOptions say how long a call can wait, and who else shows its request.
type AskOptions struct {
	// MaxWait bounds the wait for an answer. Zero waits until the request expires.
	MaxWait time.Duration
	// NoWait leaves the request in the queue and returns at once, unless it has
	// an answer already. An approver that keeps no queue decides as usual.
	NoWait bool
	// Attended says that the caller is itself an attached approver.
	Attended bool
	// AttendedUntil, if set, is closed when the caller stops being one. The call
	// then goes on as any other would, with the same request and what is left of MaxWait.
	AttendedUntil <-chan struct{}
	// Queued is called when the request is in a queue where [Client.Answer]
	// finds it, and again if the call moves to another request or stops being
	// attended. It must not block.
	Queued func(sdk.ApprovalRequest)
}

// Outcome is how a call's request stands when [Client.Ask] returns.
type Outcome struct {
	State     sdk.OutcomeState
	RequestID string
	// Approver is who decided, and Note what they added.
	Approver, Note string
	// Queued is the request, when it is still pending and [Client.Answer] can
	// answer it.
	Queued *sdk.ApprovalRequest
}

// Err returns nil for an approved call, and otherwise the refusal as a model
// should read it. why says what the policy asked about.
func (o Outcome) Err(why string) error {
	switch o.State {
	case sdk.Approved:
		return nil
	case sdk.Pending:
		how := "Once it is approved"
		if o.Queued != nil {
			how = "Ask the operator to run `errand approvals approve " + o.RequestID + "` in their own terminal. After that"
		}
		return &sdk.Error{
			Code: sdk.CodeApprovalRequired, RequestID: o.RequestID,
			Message: why + "\nNothing has run. " + how + ", make exactly the same call again.",
		}
	case sdk.Expired:
		return sdk.Errorf(sdk.CodeDenied, "%s\nNobody answered in time, and nothing has run. Tell the operator before you make the call again.", why)
	}
	if o.Note != "" {
		return sdk.Errorf(sdk.CodeDenied, "The approver denied this call, with the note: %s", o.Note)
	}
	return sdk.Errorf(sdk.CodeDenied, "The approver denied this call. Do not work around it: ask the operator how to go on.")
}

// Ask gets the decision on a request from [NewRequest]. An approval is used up by
// being returned. Canceling ctx withdraws the request.
func (c *Client) Ask(ctx context.Context, request sdk.ApprovalRequest, opts AskOptions) (Outcome, error) {
	select {
	case <-opts.AttendedUntil:
		opts.Attended, opts.AttendedUntil = false, nil
	default:
	}
	if opts.AttendedUntil == nil {
		return c.ask(ctx, request, opts)
	}
	return c.askWhileAttended(ctx, request, opts)
}

// askWhileAttended waits as an attended call until opts.AttendedUntil is closed,
// and from then on as one that is not.
func (c *Client) askWhileAttended(ctx context.Context, request sdk.ApprovalRequest, opts AskOptions) (Outcome, error) {
	began := time.Now()
	attended, stopAttending := context.WithCancel(ctx)
	defer stopAttending()
	type result struct {
		outcome Outcome
		err     error
	}
	first := make(chan result, 1)
	go func() {
		outcome, err := c.ask(attended, request, opts)
		first <- result{outcome, err}
	}()
	select {
	case r := <-first:
		return r.outcome, r.err
	case <-opts.AttendedUntil:
	}

	// The first wait ends only once the second has joined the request, which would
	// otherwise be withdrawn in between.
	rest := AskOptions{NoWait: opts.NoWait, Queued: func(queued sdk.ApprovalRequest) {
		stopAttending()
		if opts.Queued != nil {
			opts.Queued(queued)
		}
	}}
	if opts.MaxWait > 0 {
		rest.MaxWait = max(opts.MaxWait-time.Since(began), time.Millisecond)
	}
	return c.ask(ctx, request, rest)
}

// ask is one wait for the plugin's decision.
func (c *Client) ask(ctx context.Context, request sdk.ApprovalRequest, opts AskOptions) (Outcome, error) {
	message := &pluginv1.AskRequest{Request: convert.ApprovalRequestToProto(request), Attended: opts.Attended, NoWait: opts.NoWait}
	wait := request.Expires.Sub(request.Created)
	if opts.MaxWait > 0 && opts.MaxWait < wait {
		wait = opts.MaxWait
		message.WaitMs = new(wait.Milliseconds())
	}
	approver, err := c.approver(ctx)
	if err != nil {
		return Outcome{}, err
	}

	// The plugin ends the wait, since ending the stream from here would
	// withdraw the request. These limits are for a plugin that has hung.
	bounded, cancel := context.WithTimeout(ctx, max(wait, wait+responseTimeout)) // the sum may overflow
	defer cancel()
	unresponsive := time.AfterFunc(responseTimeout, cancel)
	defer unresponsive.Stop()

	var outcome Outcome
	stream, err := approver.Ask(bounded, message)
	for err == nil {
		var response *pluginv1.AskResponse
		response, err = stream.Recv()
		if err != nil {
			break
		}
		unresponsive.Stop()
		if decided := response.GetOutcome(); decided != nil {
			return Outcome{
				State:     stateOf(decided),
				RequestID: cmp.Or(outcome.RequestID, request.CallID),
				Approver:  decided.GetApprover(),
				Note:      decided.GetNote(),
			}, ctx.Err()
		}
		if accepted := response.GetAccepted(); accepted != nil {
			outcome = Outcome{RequestID: accepted.GetId()}
			if queued := accepted.GetQueued(); queued != nil {
				outcome.Queued = new(convert.ApprovalRequestFromProto(queued))
				if opts.Queued != nil {
					opts.Queued(*outcome.Queued)
				}
			}
		}
	}
	switch {
	case errors.Is(err, io.EOF) && outcome.RequestID != "":
		return outcome, nil
	case errors.Is(err, io.EOF):
		err = errors.New("the plugin ended the request without naming it")
	case bounded.Err() != nil:
		err = errors.New("the plugin does not respond")
	}
	err = failure(ctx, err)
	if errors.Is(err, errNoQueue) {
		err = failure(ctx, errors.New("the plugin that has the role is not an approver"))
	}
	return Outcome{}, err
}

func stateOf(outcome *pluginv1.Outcome) sdk.OutcomeState {
	switch outcome.GetState() {
	case pluginv1.OutcomeState_OUTCOME_STATE_APPROVED:
		return sdk.Approved
	case pluginv1.OutcomeState_OUTCOME_STATE_EXPIRED:
		return sdk.Expired
	}
	return sdk.Denied
}
