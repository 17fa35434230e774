package app

import (
	"context"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// historyForPolicy lets a judge ask what undo could bring back.
func (s *Session) historyForPolicy(settings *config.Config, session sdk.Session) policy.History {
	history := policy.History{MaxFileBytes: settings.History.MaxFileBytes}
	if settings.KeepsHistory() {
		history.Unkept = func(ctx context.Context, writes []sdk.PlannedWrite) ([]sdk.PathReason, error) {
			return s.host.History().Unkept(ctx, sdk.HistoryCall{Session: session, Writes: writes})
		}
	}
	return history
}
