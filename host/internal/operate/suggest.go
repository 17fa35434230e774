package operate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// Suggestions are the outcome of [Suggest].
type Suggestions struct {
	// Rules has at most one allow rule for each agent.
	Rules []generate.Rule `json:"rules"`
	// Notes tell of prompts that no allow rule would spare.
	Notes []string `json:"notes"`
}

// HCL returns the suggestions as text for a policy block, safe for a terminal.
func (s Suggestions) HCL() string {
	var b strings.Builder
	for _, rule := range s.Rules {
		b.WriteString(rule.HCL())
	}
	for _, note := range s.Notes {
		b.WriteString("  " + generate.Comment(note))
	}
	return b.String()
}

// prompt is one call, and how often it was approved and denied.
type prompt struct {
	agent, workspace, tool, summary string
	asking                          []policy.Judgment
	approved, denied                int
}

// Suggest finds the narrowest rules that would have spared prompts which were
// approved at least minimum times and which the host's policy would raise
// again. It suggests nothing that matches what an approver denied.
func Suggest(ctx context.Context, host *app.Host, filter record.Filter, minimum int) (Suggestions, error) {
	suggestions := Suggestions{Rules: []generate.Rule{}, Notes: []string{}}
	prompts, err := answeredPrompts(ctx, host, filter)
	if err != nil {
		return suggestions, err
	}
	byAgent := map[string]*answerCounts{}
	for _, p := range prompts {
		if _, err := host.Config().Agent(p.agent); err != nil {
			continue // a helper, or one that is gone: a rule could not name it
		}
		if byAgent[p.agent] == nil {
			byAgent[p.agent] = &answerCounts{}
		}
		obstacle := byAgent[p.agent].add(p, host.Config().Home)
		if obstacle != "" && p.approved >= minimum && p.denied == 0 {
			suggestions.Notes = append(suggestions.Notes, fmt.Sprintf("No rule for %s, %s: %s.", p.summary, approvedTimes(p.approved), obstacle))
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(byAgent)) {
		if lines := byAgent[agent].lines(minimum); len(lines) > 0 {
			suggestions.Rules = append(suggestions.Rules, generate.Rule{Decision: policy.Allow, Name: "approved for " + agent, Agents: []string{agent}, Lines: lines})
		}
	}
	return suggestions, nil
}

// answeredPrompts returns the calls that an approver answered, newest first,
// with the effects that would ask today.
func answeredPrompts(ctx context.Context, host *app.Host, filter record.Filter) ([]*prompt, error) {
	store, err := host.Record()
	if err != nil {
		return nil, err
	}
	checker := newChecker(host)
	defer checker.close()
	var prompts []*prompt
	byCall := map[callKey]*prompt{}
	filter.Decision = string(policy.Ask)
	err = store.Each(ctx, filter, func(row record.Row) error {
		if row.Approver == "" || slices.Contains(row.Omitted, "input") {
			return nil
		}
		key := keyOf(row)
		p := byCall[key]
		if p == nil {
			verdict, err := checker.checkRow(ctx, row)
			if err != nil {
				verdict = recordedVerdict(row)
			}
			p = &prompt{agent: row.Agent, workspace: row.Workspace, tool: row.Tool, summary: cmp.Or(row.Summary, row.Tool)}
			if verdict.Decision == policy.Ask {
				p.asking = slices.DeleteFunc(verdict.Effects, func(j policy.Judgment) bool { return j.Decision != policy.Ask })
			}
			byCall[key], prompts = p, append(prompts, p)
		}
		// A call that was approved can still be canceled, or find its tool switched off.
		if row.State != record.Refused {
			p.approved++
		} else if row.Outcome == string(sdk.CodeDenied) {
			p.denied++
		}
		return ctx.Err()
	})
	return prompts, err
}

// recordedVerdict stands in for a call that cannot be planned again. It assumes
// the worst of what a row may not say: that the tool runs commands, and that a
// program with no named command runs its input.
func recordedVerdict(row record.Row) policy.Verdict {
	effects := row.Judgments()
	for i := range effects {
		e := &effects[i].Effect
		e.RunsInput = e.RunsInput || e.Kind == sdk.KindRun && e.CommandWords == 0
	}
	return policy.Verdict{Decision: policy.Ask, Effects: effects}.RunningCommands()
}

func approvedTimes(count int) string {
	if count == 1 {
		return "approved once"
	}
	return fmt.Sprintf("approved %d times", count)
}
