package history

import (
	"context"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// CallFor returns what history must know of a call. It reports false for a call
// that can write nothing, of which history need not hear.
func CallFor(allowed gate.AllowedCall) (sdk.HistoryCall, bool) {
	plan := allowed.Plan
	call := sdk.HistoryCall{ID: allowed.CallID, Session: allowed.Session, Tool: allowed.Tool, Background: plan.Background}
	call.Unseen = plan.Background && !plan.ReadOnly
	for _, judged := range allowed.Verdict.Effects {
		switch judged.Effect.Kind {
		case sdk.KindWrite:
			if judged.Resolved != "" {
				call.Writes = append(call.Writes, sdk.PlannedWrite{Path: judged.Resolved, Tree: judged.Effect.Tree})
			}
		case sdk.KindRun:
			call.Unseen = call.Unseen || !plan.ReadOnly
		case sdk.KindUnanalyzed:
			call.Unseen = true
		}
	}
	return call, call.Unseen || len(call.Writes) > 0
}

// Observer is the [gate.Observer] that has history keep what a call replaces.
type Observer struct {
	History sdk.History
	Log     hclog.Logger
	// ClientCallID is set for a call that a client carries out after the gate has
	// let it through. Whoever hears of its end tells History.
	ClientCallID string
	// HostLock gives [sdk.HistoryCall.HostLock]. It is nil if ClientCallID is set.
	HostLock func() string
	// AfterBackground returns at once, and calls end when the programs that a call
	// has left running are gone.
	AfterBackground func(callID string, end func())
}

// Start implements [gate.Observer].
func (o Observer) Start(ctx context.Context, allowed gate.AllowedCall) (func(context.Context) []gate.Field, error) {
	call, mayWrite := CallFor(allowed)
	if !mayWrite {
		return nil, nil
	}
	call.ClientCallID = o.ClientCallID
	if o.HostLock != nil {
		call.HostLock = o.HostLock()
	}
	err := o.History.Begin(ctx, call)
	if err != nil && ctx.Err() != nil {
		// The plugin may have begun the call just as the request was canceled.
		_, _ = o.History.End(context.WithoutCancel(ctx), call)
		return nil, err
	}
	if err != nil && len(call.Writes) > 0 {
		return nil, sdk.Errorf(sdk.CodeUnavailable,
			"The call did not run, because what it would replace could not be kept for undo: %v. Tell the operator, who can mend that or set `history.enabled` to false.", err)
	}
	if err != nil {
		return func(context.Context) []gate.Field { return o.failed(call, err) }, nil
	}
	if o.ClientCallID != "" {
		return nil, nil
	}

	return func(ctx context.Context) []gate.Field {
		if !call.Background {
			return o.end(ctx, call)
		}
		o.AfterBackground(call.ID, func() { o.end(ctx, call) })
		return nil
	}, nil
}

func (o Observer) end(ctx context.Context, call sdk.HistoryCall) []gate.Field {
	changed, err := o.History.End(ctx, call)
	if err != nil {
		return o.failed(call, err)
	}
	return Fields(changed)
}

// failed says that none of what a call did is known to be kept.
func (o Observer) failed(call sdk.HistoryCall, err error) []gate.Field {
	o.Log.Warn("what a call changed could not be kept", "call_id", call.ID, "error", err)
	unknown := sdk.FileChange{Session: call.Session, Path: call.Session.Workspace, Kind: sdk.ChangeUnknown, NotKept: err.Error()}
	return Fields(sdk.CallChanges{Changes: []sdk.FileChange{unknown}, Total: 1})
}
