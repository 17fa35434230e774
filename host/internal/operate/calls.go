package operate

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// CallFilter picks calls by what the record and the history know of them.
type CallFilter struct {
	record.Filter
	// Changed picks the calls that changed a file: with Path, such a file.
	Changed bool
}

// Resolve returns a filter for the record alone. Only the history knows all that
// a call changed, since a terminal or a client changes files after the row is written.
func (f CallFilter) Resolve(ctx context.Context, host *app.Host) (record.Filter, error) {
	if !f.Changed && f.Path == "" || f.Calls != nil {
		return f.Filter, nil
	}
	changes, err := host.History().Changes(ctx, sdk.Selection{SessionID: f.Session, Since: f.Since})
	if errors.Is(err, history.ErrDisabled) && !f.Changed {
		return f.Filter, nil
	}
	if err != nil {
		return record.Filter{}, err
	}
	calls := []string{}
	for _, change := range changes {
		if f.matchesPath(change.Path, change.Session.Workspace) {
			calls = append(calls, change.CallID)
		}
	}
	f.PathAlsoIn = slices.Compact(calls)
	if f.Changed {
		f.Calls, f.Path = f.PathAlsoIn, ""
	}
	return f.Filter, nil
}

// Waiting returns the requests for approval that the filter picks, newest first.
// The record has no row for a call while it waits.
func (f CallFilter) Waiting(ctx context.Context, host *app.Host) ([]sdk.ApprovalRequest, error) {
	if f.State != "" || f.Denied || f.Failed || f.Changed || f.Before != "" || !allows(f.Decision, "ask") {
		return nil, nil
	}
	requests, err := host.Approvals().List(ctx)
	return slices.DeleteFunc(requests, func(r sdk.ApprovalRequest) bool { return !f.matchesRequest(r) }), err
}

func (f CallFilter) matchesRequest(r sdk.ApprovalRequest) bool {
	if !allows(f.Agent, r.Agent) || !allows(f.Tool, r.Tool) || !allows(f.Session, r.SessionID) || r.Created.Before(f.Since) {
		return false
	}
	text := r.Preview.Title
	if r.Preview.Format == sdk.FormatCommand {
		text = r.Preview.Body
	}
	namesPath := func(j sdk.Judgment) bool { return j.Effect.Path != "" && f.matchesPath(j.Effect.Path, r.Workspace) }
	return containsFold(text, f.Contains) && (f.Path == "" || slices.ContainsFunc(r.Effects, namesPath))
}

func (f CallFilter) matchesPath(path, workspace string) bool {
	if !filepath.IsAbs(f.Path) {
		path = history.Relative(path, workspace)
	}
	return containsFold(filepath.ToSlash(path), filepath.ToSlash(f.Path))
}

// allows reports whether a field of a filter is unset or has that value.
func allows(field, value string) bool { return field == "" || field == value }

func containsFold(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}
