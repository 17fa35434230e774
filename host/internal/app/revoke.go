package app

import (
	"context"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

// revoker is the [gate.Observer] that ends what a tool has left running once the
// session may no longer call the tool, and so could not stop it either.
type revoker struct {
	session *Session
	tool    *tool
}

// Start implements [gate.Observer].
func (r revoker) Start(_ context.Context, call gate.AllowedCall) (func(context.Context) []gate.Field, error) {
	if !call.Plan.Background {
		return nil, nil
	}
	return func(context.Context) []gate.Field {
		_, watched := r.session.host.revokers.LoadOrStore(r.key(), nil)
		if !watched {
			r.session.host.tasks.Go(r.watch)
		}
		return nil
	}, nil
}

// watch returns when the session has ended, or the tool has been taken from it.
func (r revoker) watch() {
	s := r.session
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	changes := s.host.Changes(ctx)
	for !r.revoked(ctx) {
		select {
		case <-changes:
		case <-ctx.Done():
			s.host.revokers.Delete(r.key())
			return
		}
	}
	// A call that is still under way starts another watcher when it ends.
	s.host.revokers.Delete(r.key())
	if err := r.tool.plugin.EndSession(ctx, s.id); err != nil && ctx.Err() == nil {
		s.host.log.Warn("what a tool left running could not be ended", "tool", r.tool.GetName(), "cause", err)
	}
}

func (r revoker) key() string { return r.session.id + " " + r.tool.GetName() }

func (r revoker) revoked(ctx context.Context) bool {
	refusal := sdk.AsError(r.session.Offered(ctx, r.tool.GetName()))
	return refusal != nil && (refusal.Code == sdk.CodeDisabled || refusal.Code == sdk.CodeNotGranted)
}
