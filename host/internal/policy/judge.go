package policy

import (
	"context"
	"slices"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// Scope is whom and where a [Judge] judges. Its paths are absolute.
type Scope struct {
	Agent, Workspace, Home string
	// StateDir is the folder that no tool reads or writes.
	StateDir string
	// Protected are the files and folders that no tool writes.
	Protected []string
}

// Judge judges the calls of one session. It is safe for concurrent use.
type Judge struct {
	policy        *Policy
	places        *places
	runs          runRules
	reads, writes *pathRules
	tools         []*rule
	walkLimit     walkLimit
}

// For returns the judge of a scope.
func (p *Policy) For(scope Scope) *Judge {
	rules := p.rulesFor(scope.Agent)
	j := &Judge{policy: p, places: newPlaces(scope), runs: indexRuns(rules), walkLimit: defaultWalkLimit}
	j.reads = indexPaths(j.places, rules, func(p *patterns) []pattern.Path { return p.read })
	j.writes = indexPaths(j.places, rules, func(p *patterns) []pattern.Path { return p.write })
	j.tools = slices.DeleteFunc(rules, func(r *rule) bool { return len(r.tool) == 0 })
	return j
}

// hearing is the judging of one call.
type hearing struct {
	*Judge
	ctx       context.Context
	sandboxed bool
	// protected is looked up on the first write.
	protected []protectedPath
	walks     walkState
}

// Judge decides a planned call: each effect alone, and the call as strictly as any of them.
func (j *Judge) Judge(ctx context.Context, tool string, plan sdk.Plan) Verdict {
	h := hearing{Judge: j, ctx: ctx, sandboxed: plan.Sandboxed && j.policy.Sandboxed != ""}
	effects := plan.Effects
	if len(effects) == 0 && !plan.NoEffect {
		effects = []sdk.Effect{sdk.Use()}
	}
	judgments := make([]Judgment, 0, len(effects))
	toolRule := j.toolRule(tool)
	if toolRule != nil && toolRule.decision != Allow && !slices.ContainsFunc(effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindUse }) {
		effects = append([]sdk.Effect{sdk.Use()}, effects...)
	}
	for _, effect := range effects {
		var judgment Judgment
		var doubt *rule
		switch effect.Kind {
		case sdk.KindRun:
			judgment, doubt = h.run(effect)
		case sdk.KindRead, sdk.KindWrite:
			judgment = h.path(effect)
		case sdk.KindUse:
			judgment = h.ruleOrDefault(toolRule)
		case sdk.KindUnanalyzed:
			judgment = h.unanalyzed()
		case sdk.KindEscalation:
			judgment = h.escalation()
		default:
			judgment = invalid("the plugin planned an effect of a kind that errand does not know")
		}
		judgment.Effect = effect
		judgments = append(judgments, judgment)
		if doubt != nil {
			judgments = append(judgments, h.doubt(effect, doubt))
		}
	}
	return Verdict{Decision: strictest(judgments), Effects: judgments, Tool: tool}
}

func (j *Judge) toolRule(tool string) (best *rule) {
	names := func(w pattern.Word) bool { return w.Match(tool) }
	for _, r := range j.tools {
		if r.outranks(best) && slices.ContainsFunc(r.tool, names) && !slices.ContainsFunc(r.except.tool, names) {
			best = r
		}
	}
	return best
}

func (h *hearing) ruleOrDefault(r *rule) Judgment {
	switch {
	case r != nil:
		return r.judgment()
	case h.sandboxed:
		return Judgment{Decision: h.policy.Sandboxed, Basis: BasisSandboxed, Why: "no rule covers it, and it runs in the sandbox"}
	}
	return Judgment{Decision: h.policy.Default, Basis: BasisDefault, Why: "no rule covers it"}
}

func (h *hearing) unanalyzed() Judgment {
	if h.sandboxed {
		return Judgment{Decision: h.policy.Sandboxed, Basis: BasisSandboxed, Why: "what it does cannot be told, and it runs in the sandbox"}
	}
	return Judgment{Decision: h.policy.Unanalyzed, Basis: BasisUnanalyzed, Why: "what it does cannot be told before it runs"}
}

func (h *hearing) escalation() Judgment {
	if h.policy.Default == Deny {
		return Judgment{Decision: Deny, Basis: BasisEscalation, Why: "nothing leaves the sandbox where the default is to deny"}
	}
	return Judgment{Decision: Ask, Basis: BasisEscalation, Why: "leaving the sandbox always needs approval"}
}

func invalid(why string) Judgment { return Judgment{Decision: Deny, Basis: BasisInvalid, Why: why} }
