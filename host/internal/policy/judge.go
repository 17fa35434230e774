package policy

import (
	"context"
	"slices"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// Caller is the agent whose calls a [Judge] judges, and where it works. Its paths are absolute.
type Caller struct {
	Agent, Workspace, Home string
	// StateDir is the folder that no tool reads or writes.
	StateDir string
	// Protected are the files and folders that no tool writes.
	Protected []string
	// Connections are the files that connect a client to errand, which no tool
	// writes either.
	Connections []string
	// ClientSettings are the files in and above the workspace that could override those.
	// They need not exist, so a write to the workspace as a whole is left to the rules.
	ClientSettings []string
	// ProjectFiles are where the workspace's project files are, or would be.
	ProjectFiles []string
	// Sandbox is nil unless commands must run in one.
	Sandbox Sandbox
	// Registries is nil where no connection is carried for commands.
	Registries Registries
	History    History
}

// Judge judges the calls of one session. It is safe for concurrent use.
type Judge struct {
	policy        *Policy
	roots         *roots
	runs          runRules
	reads, writes *pathRules
	// largeWrites are the write patterns of the rules that have `unless_undoable`.
	largeWrites                 *pathRules
	connects, registries, tools []*rule
	walkLimit                   int
	// base is nil unless another layer adds ask rules.
	base func() *Judge
}

// For returns the judge of a caller's calls.
func (p *Policy) For(caller Caller) *Judge {
	rules := p.rulesFor(caller.Agent)
	j := &Judge{policy: p, roots: newRoots(caller), runs: indexRuns(rules), walkLimit: maxWalkEntries}
	always := func(r *rule) bool { return !r.unlessUndoable }
	unlessUndoable := func(r *rule) bool { return r.unlessUndoable }
	reads := func(p *patterns) []pattern.Path { return p.read }
	writes := func(p *patterns) []pattern.Path { return p.write }
	j.base = p.withoutAddedAsks(caller)
	j.reads = indexPaths(j.roots, rules, always, reads)
	j.writes = indexPaths(j.roots, rules, always, writes)
	j.largeWrites = indexPaths(j.roots, rules, unlessUndoable, writes)
	j.registries = slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return len(r.registries) == 0 })
	j.connects = slices.DeleteFunc(slices.Clone(rules), func(r *rule) bool { return len(r.connect) == 0 })
	j.tools = slices.DeleteFunc(rules, func(r *rule) bool { return len(r.tool) == 0 })
	return j
}

// evaluation is the state of judging one call.
type evaluation struct {
	*Judge
	ctx       context.Context
	tool      string
	effects   []sdk.Effect
	sandboxed bool
	// sandbox is nil unless the call runs in one.
	sandbox Sandbox
	// protected is looked up on the first write.
	protected []protectedPath
	walks     walkState
	// notUndoable is nil until history has been asked.
	notUndoable *string
}

// Judge decides a planned call: each effect alone, and the call as strictly as any of them.
func (j *Judge) Judge(ctx context.Context, tool string, plan sdk.Plan) Verdict {
	ev := evaluation{Judge: j, ctx: ctx, tool: tool, effects: plan.Effects, sandboxed: plan.Sandboxed && j.policy.Sandboxed != ""}
	effects := plan.Effects
	if len(effects) == 0 && !plan.NoEffect {
		effects = []sdk.Effect{sdk.Use()}
	}
	judgments := make([]Judgment, 0, len(effects))
	if plan.Sandboxed {
		ev.sandbox = j.roots.caller.Sandbox
	}
	if denial, broken := ev.brokenSandbox(); broken {
		judgments = append(judgments, denial)
	}
	toolRule := j.toolRule(tool)
	hasUse := slices.ContainsFunc(effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindUse })
	// A rule that restricts a tool holds for every call of it.
	if toolRule != nil && toolRule.decision != Allow && !hasUse {
		effects = append([]sdk.Effect{sdk.Use()}, effects...)
	}
	for _, effect := range effects {
		var judgment Judgment
		var mayMatch *rule
		switch effect.Kind {
		case sdk.KindRun:
			judgment, mayMatch = ev.run(effect)
		case sdk.KindRead, sdk.KindWrite:
			judgment = ev.path(effect)
		case sdk.KindConnect:
			judgment = ev.connect(effect, plan.Variables)
		case sdk.KindUse:
			judgment = ev.ruleOrDefault(toolRule)
		case sdk.KindUnanalyzed:
			judgment = ev.unanalyzed()
		case sdk.KindEscalation:
			judgment = ev.escalation()
		default:
			judgment = invalid("the plugin planned an effect of a kind that errand does not know")
		}
		judgment = ev.inSandbox(effect, judgment)
		judgment = refuseTrusting(effect, judgment)
		// A verdict is shown and stored, and a list of files can be megabytes long.
		effect.Listed, effect.Files = false, nil
		judgment.Effect = effect
		judgments = append(judgments, judgment)
		if mayMatch != nil {
			judgments = append(judgments, ev.uncertainRun(effect, mayMatch))
		}
	}
	verdict := Verdict{Decision: strictest(judgments), Effects: judgments, Tool: tool, variables: plan.Variables}
	return j.keepDenial(ctx, plan, verdict)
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

func (ev *evaluation) ruleOrDefault(r *rule) Judgment {
	switch {
	case r != nil:
		return r.judgment()
	case ev.sandboxed:
		return Judgment{Decision: ev.policy.Sandboxed, Basis: BasisSandboxed, Why: "no rule covers it, and it runs in the sandbox"}
	}
	return ev.byDefault()
}

func (j *Judge) byDefault() Judgment {
	return Judgment{Decision: j.policy.Default, Basis: BasisDefault, Why: "no rule covers it"}
}

func (ev *evaluation) unanalyzed() Judgment {
	if ev.sandboxed {
		return Judgment{Decision: ev.policy.Sandboxed, Basis: BasisSandboxed, Why: "what it does cannot be told, and it runs in the sandbox"}
	}
	return Judgment{Decision: ev.policy.Unanalyzed, Basis: BasisUnanalyzed, Why: "what it does cannot be told before it runs"}
}

func (ev *evaluation) escalation() Judgment {
	if ev.policy.Default == Deny {
		return Judgment{Decision: Deny, Basis: BasisEscalation, Why: "nothing leaves the sandbox where the default is to deny"}
	}
	return Judgment{Decision: Ask, Basis: BasisEscalation, Why: "leaving the sandbox always needs approval"}
}

func invalid(why string) Judgment { return Judgment{Decision: Deny, Basis: BasisInvalid, Why: why} }
