package operate

import (
	"context"
	"errors"
	"time"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

// FileChange is what a call did to one path.
type FileChange struct {
	CallID    string    `json:"call_id"`
	Session   string    `json:"session"`
	Agent     string    `json:"agent"`
	Workspace string    `json:"workspace"`
	Tool      string    `json:"tool"`
	Time      time.Time `json:"time"`
	// Summary is the call's input in one line, as the record has it. [Diff] leaves it out.
	Summary string `json:"summary,omitempty"`
	// Path is from the workspace, or absolute if it is outside.
	Path   string         `json:"path"`
	Change sdk.ChangeKind `json:"change"`
	Folder bool           `json:"folder,omitempty"`
	// NotKept says why the change cannot be undone.
	NotKept string `json:"not_kept,omitempty"`
	// Flagged names the write rule that asks about the path, or denies it.
	Flagged string `json:"flagged,omitempty"`
	// Uncertain says that someone else may have made the change.
	Uncertain bool `json:"uncertain,omitempty"`
	Undone    bool `json:"undone,omitempty"`

	// ShownDiff is set by [Diff].
	ShownDiff
}

// ShownDiff is as much of a file's diff as may be shown.
type ShownDiff struct {
	Diff string `json:"diff,omitempty"`
	// Withheld says that a read rule kept the diff back.
	Withheld bool `json:"withheld,omitempty"`
	// Masked says that it has markers in place of secrets.
	Masked bool `json:"masked,omitempty"`
}

// Changes lists what each selected call changed, oldest first.
func Changes(ctx context.Context, host *app.Host, selection sdk.Selection) ([]FileChange, error) {
	if err := state.RefuseUnderHost(host.StateDir(), "open the history"); err != nil {
		return nil, err
	}
	found, err := host.History().Changes(ctx, selection)
	if err != nil {
		return nil, err
	}
	policies := policies{host: host}
	changes := make([]FileChange, len(found))
	for i, change := range found {
		changes[i] = policies.describe(ctx, change)
		if i > 0 && change.CallID == found[i-1].CallID {
			changes[i].Summary = changes[i-1].Summary
		} else {
			changes[i].Summary = summaryOf(ctx, host, change.CallID)
		}
	}
	return changes, nil
}

// summaryOf returns nothing for a call that the record cannot give.
func summaryOf(ctx context.Context, host *app.Host, callID string) string {
	store, err := host.Record()
	if err != nil {
		return ""
	}
	row, _ := store.Get(ctx, callID)
	return row.Summary
}

// DiffOptions say what [Diff] shows.
type DiffOptions struct {
	Selection sdk.Selection
	// ShowDenied includes the content of files that the agent may not read, and
	// leaves secrets unmasked. Set it only where a person has asked for that.
	ShowDenied bool
}

// Diff yields the net change of each path over the selected calls, under the last
// call that took part in it, and says how many there are in all.
func Diff(ctx context.Context, host *app.Host, opts DiffOptions, yield func(change FileChange, total int) error) error {
	if err := state.RefuseUnderHost(host.StateDir(), "open the history"); err != nil {
		return err
	}
	policies := policies{host: host}
	return host.History().Diff(ctx, opts.Selection, func(d sdk.FileDiff) error {
		change := policies.describe(ctx, d.Change)
		change.ShownDiff = policies.show(ctx, d.Change.Session, d.Change.Path, d.Diff, opts.ShowDenied)
		return yield(change, d.Total)
	})
}

// PruneHistory forgets the calls from before a time, which may be zero, and what
// is past the limits. It returns how many bytes that freed.
func PruneHistory(ctx context.Context, host *app.Host, before time.Time) (int64, error) {
	if err := state.RefuseUnderHost(host.StateDir(), "prune the history"); err != nil {
		return 0, err
	}
	freed, err := host.History().Prune(ctx, before)
	if errors.Is(err, history.ErrDisabled) {
		return 0, nil
	}
	return freed, err
}

// policies judges paths by today's policy for the agent that changed them.
type policies struct {
	host    *app.Host
	judges  map[app.SessionOptions]*policy.Judge
	maskers map[app.SessionOptions]*secret.Masker
}

// open opens a session like one that made changes.
func (p *policies) open(opts app.SessionOptions) (*app.Session, error) {
	opened, err := p.host.OpenSession(opts)
	if err != nil {
		// A helper is no agent of the configuration.
		return p.host.OpenSession(app.SessionOptions{Workspace: opts.Workspace})
	}
	return opened, nil
}

// judge returns nil if the session's agent or workspace no longer exists.
func (p *policies) judge(session sdk.Session) *policy.Judge {
	opts := app.SessionOptions{Agent: session.Agent, Workspace: session.Workspace}
	if judge, ok := p.judges[opts]; ok {
		return judge
	}
	opened, err := p.open(opts)
	var judge *policy.Judge
	if err == nil {
		judge, _ = opened.Judge() // nil if the configuration has just changed
		opened.Close()
	}
	if p.judges == nil {
		p.judges = map[app.SessionOptions]*policy.Judge{}
	}
	p.judges[opts] = judge
	return judge
}

// masker returns the masker that the session would have today.
func (p *policies) masker(ctx context.Context, session sdk.Session) (*secret.Masker, error) {
	opts := app.SessionOptions{Agent: session.Agent, Workspace: session.Workspace}
	if masker, ok := p.maskers[opts]; ok {
		return masker, nil
	}
	opened, err := p.open(opts)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	if p.maskers == nil {
		p.maskers = map[app.SessionOptions]*secret.Masker{}
	}
	p.maskers[opts] = opened.Secrets(ctx)
	return p.maskers[opts], nil
}

// show returns what the session's agent could see of a diff, or with showDenied all of it.
func (p *policies) show(ctx context.Context, session sdk.Session, path, diff string, showDenied bool) ShownDiff {
	if diff == "" || showDenied {
		return ShownDiff{Diff: diff}
	}
	if !p.mayRead(ctx, session, path) {
		return ShownDiff{Withheld: true}
	}
	masker, err := p.masker(ctx, session)
	if err != nil {
		return ShownDiff{Withheld: true}
	}
	masked := masker.Mask(diff)
	return ShownDiff{Diff: masked, Masked: masked != diff}
}

func (p *policies) decide(ctx context.Context, session sdk.Session, kind sdk.Kind, path string) (policy.Judgment, bool) {
	judge := p.judge(session)
	if judge == nil {
		return policy.Judgment{}, false
	}
	return judge.Judge(ctx, "", sdk.Effects(sdk.Effect{Kind: kind, Path: path, NoFollow: true})).Decisive(), true
}

// mayRead is false if the policy denies the read, or a rule asks about it.
func (p *policies) mayRead(ctx context.Context, session sdk.Session, path string) bool {
	judgment, ok := p.decide(ctx, session, sdk.KindRead, path)
	return ok && (judgment.Decision == policy.Allow || judgment.Decision == policy.Ask && judgment.Rule == nil)
}

func (p *policies) describe(ctx context.Context, c sdk.FileChange) FileChange {
	change := FileChange{
		CallID: c.CallID, Session: c.Session.ID, Agent: c.Session.Agent, Workspace: c.Session.Workspace, Tool: c.Tool, Time: c.Time,
		Path: history.Relative(c.Path, c.Session.Workspace), Change: c.Kind, Folder: c.Folder,
		NotKept: c.NotKept, Uncertain: c.Uncertain, Undone: c.Undone,
	}
	if c.Kind == sdk.ChangeUnknown || c.Tool == undoTool {
		return change
	}
	judgment, _ := p.decide(ctx, c.Session, sdk.KindWrite, c.Path)
	if judgment.Rule != nil && judgment.Decision != policy.Allow {
		change.Flagged = judgment.Rule.Name
	}
	return change
}
