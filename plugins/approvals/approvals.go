// Package approvals is the standard approver: a queue of requests, and the
// approvals that are remembered. Every host runs a process of it, and those on
// one state folder share a database.
package approvals

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/sdk"
)

// Main serves the plugin.
func Main() {
	q := &queue{}
	sdk.Serve(sdk.Plugin{
		Name:     "approvals",
		Version:  buildinfo.Version(),
		Approver: q,
		Configure: func(_ context.Context, config *sdk.Config) error {
			return q.locate(config.StateDir)
		},
		EndSession: func(_ context.Context, id string) {
			if err := q.endSession(id); err != nil {
				sdk.Logger().Warn("cannot end a session's approvals", "error", err)
			}
		},
		Diagnose: q.diagnose,
		Close:    q.close,
	})
}

var _ sdk.Queue = (*queue)(nil)

func (q *queue) diagnose(ctx context.Context, call *sdk.Call) []sdk.Finding {
	finding := sdk.Finding{Subject: "approvals"}
	requests, err := q.List(ctx)
	var grants []sdk.Grant
	if err == nil {
		grants, err = q.Grants(ctx, nil)
	}
	if err == nil {
		err = q.checkIntegrity(ctx)
	}
	finding.Detail = fmt.Sprintf("%d waiting, %d remembered", len(requests), len(grants))
	if err != nil {
		finding.Detail = err.Error()
		finding.Fix = "Fix that, or stop every host and remove " + filepath.Join(call.Config.StateDir, folderName) + ", which forgets all approvals."
	}
	return []sdk.Finding{finding}
}
