package operate

import (
	"context"
	"errors"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
)

// Session sums up a session.
type Session struct {
	record.Session
	// ChangedFiles is 0 while the history plugin is switched off.
	ChangedFiles int64 `json:"changed_files"`
}

// Sessions lists the sessions in the record, the one with the latest call first.
func Sessions(ctx context.Context, host *app.Host, filter record.SessionFilter) ([]Session, error) {
	if err := state.RefuseUnderHost(host.StateDir(), "open the record"); err != nil {
		return nil, err
	}
	store, err := host.Record()
	if err != nil {
		return nil, err
	}
	recorded, err := store.Sessions(ctx, filter)
	if err != nil {
		return nil, err
	}
	changed, err := host.History().CountChanges(ctx)
	if err != nil && !errors.Is(err, history.ErrDisabled) {
		return nil, err
	}
	sessions := make([]Session, len(recorded))
	for i, session := range recorded {
		sessions[i] = Session{session, changed[session.ID]}
	}
	return sessions, nil
}
