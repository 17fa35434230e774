package operate

import (
	"context"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
)

// ReplayFile is [Replay] under the draft src, which messages call name.
func ReplayFile(ctx context.Context, opts app.Options, name string, src []byte, filter record.Filter) (ReplayReport, error) {
	draft, err := parseDraft(opts.ConfigPath, name, src)
	if err != nil {
		return ReplayReport{}, err
	}
	host, err := OpenDraft(opts, draft)
	if err != nil {
		return ReplayReport{}, err
	}
	defer host.Close()
	return Replay(ctx, host, filter)
}

// parseDraft returns what would be in force if src, called name, were applied to the
// configuration at path. A draft of only a policy block replaces only the policy.
func parseDraft(path, name string, src []byte) (*config.Config, error) {
	// Problems and rules are reported under the draft's name, while relative
	// paths and the protection of the file go by where it would end up.
	named, err := config.Parse(name, src)
	if err != nil {
		return nil, err
	}
	var base *config.Config
	if onlyPolicy(named.Source) {
		base, err = config.Load(path)
	} else {
		base, err = config.Parse(path, src)
	}
	if err != nil {
		return nil, err
	}
	base.Policy = named.Policy // it has the machine's rules and settings too
	return base, nil
}

func onlyPolicy(source []byte) bool {
	file, _ := hclsyntax.ParseConfig(source, "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	return ok && len(body.Blocks) == 1 && body.Blocks[0].Type == "policy"
}

// Change is a recorded call that a draft decides differently.
type Change struct {
	// CallID and Time are those of the latest of Count such calls.
	CallID  string          `json:"call_id"`
	Time    time.Time       `json:"time"`
	Count   int             `json:"count"`
	Agent   string          `json:"agent"`
	Tool    string          `json:"tool"`
	Summary string          `json:"summary"`
	Was     policy.Decision `json:"was"`
	// Decision is the draft's, and Decisive the judgment that explains it.
	Decision policy.Decision `json:"decision"`
	Decisive policy.Judgment `json:"decisive"`
}

// ReplayReport is the outcome of [Replay].
type ReplayReport struct {
	// Replayed counts the calls that were judged again, and Changed those that came out differently.
	Replayed int `json:"replayed"`
	Changed  int `json:"changed"`
	// Changes are newest first.
	Changes []Change `json:"changes"`
	// Skipped counts, by cause, the calls that could not be judged again.
	Skipped map[string]int `json:"skipped"`
}

// Replay plans the recorded calls again, against the disk as it is, and reports
// those that the draft host decides otherwise than the record says.
func Replay(ctx context.Context, draft *app.Host, filter record.Filter) (ReplayReport, error) {
	return replay(ctx, draft, filter, func(row record.Row) (policy.Decision, error) { return policyDecision(row), nil })
}

// Compare is like [Replay], but reports the calls that the draft host decides
// otherwise than the current one. That leaves out what earlier edits have changed.
func Compare(ctx context.Context, current, draft *app.Host, filter record.Filter) (ReplayReport, error) {
	checker := newChecker(current)
	defer checker.close()
	decisions := map[callKey]policy.Decision{}
	return replay(ctx, draft, filter, func(row record.Row) (policy.Decision, error) {
		key := keyOf(row)
		if decisions[key] == "" {
			verdict, err := checker.checkRow(ctx, row)
			if err != nil {
				return "", err
			}
			decisions[key] = verdict.Decision
		}
		return decisions[key], nil
	})
}

// replay takes from baseline the decision that the draft's is compared with.
func replay(ctx context.Context, draft *app.Host, filter record.Filter, baseline func(record.Row) (policy.Decision, error)) (ReplayReport, error) {
	report := ReplayReport{Changes: []Change{}, Skipped: map[string]int{}}
	store, err := draft.Record()
	if err != nil {
		return report, err
	}
	checker := newChecker(draft)
	defer checker.close()
	type call struct {
		key callKey
		was policy.Decision
	}
	type outcome struct {
		change int // its place in Changes, or -1
		err    error
	}
	outcomes := map[call]outcome{}
	err = store.Each(ctx, filter, func(row record.Row) error {
		if row.Decision == "" {
			return nil // it never reached the policy
		}
		if slices.Contains(row.Omitted, "input") {
			report.Skipped["pruning has dropped the input"]++
			return nil
		}
		was, err := baseline(row)
		if err != nil {
			report.Skipped[err.Error()]++
			return ctx.Err()
		}
		c := call{keyOf(row), was}
		o, seen := outcomes[c]
		if !seen {
			verdict, err := checker.checkRow(ctx, row)
			o = outcome{change: -1, err: err}
			if err == nil && verdict.Decision != c.was {
				o.change = len(report.Changes)
				report.Changes = append(report.Changes, Change{
					CallID: row.CallID, Time: row.Time, Agent: row.Agent, Tool: row.Tool, Summary: row.Summary,
					Was: c.was, Decision: verdict.Decision, Decisive: verdict.Decisive(),
				})
			}
			outcomes[c] = o
		}
		if o.err != nil {
			report.Skipped[o.err.Error()]++
			return ctx.Err()
		}
		report.Replayed++
		if o.change >= 0 {
			report.Changed++
			report.Changes[o.change].Count++
		}
		return nil
	})
	return report, err
}

// policyDecision is what the policy alone said of a row, before remembered approvals.
func policyDecision(row record.Row) policy.Decision {
	remembered := func(j policy.Judgment) bool { return j.Basis == policy.BasisRemembered }
	if row.Approver != "" && slices.ContainsFunc(row.Judgments(), remembered) {
		return policy.Ask
	}
	return policy.Decision(row.Decision)
}
