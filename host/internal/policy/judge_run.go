package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// runRules finds the run patterns that concern a program, however many others there are.
type runRules struct {
	byProgram map[string][]runEntry
	// anyProgram have a wildcard for the program.
	anyProgram []runEntry
	// restricting are all those of deny and ask rules.
	restricting []runEntry
	// own are those of the operator's allow and ask rules, which may overrule a preset's.
	own []runEntry
}

type runEntry struct {
	*pattern.Run
	rule *rule
}

func indexRuns(rules []*rule) runRules {
	index := runRules{byProgram: map[string][]runEntry{}}
	for _, r := range rules {
		for _, run := range r.run {
			entry, programs := runEntry{run, r}, run.Programs()
			for _, program := range programs {
				index.byProgram[program] = append(index.byProgram[program], entry)
			}
			if programs == nil {
				index.anyProgram = append(index.anyProgram, entry)
			}
			if !r.preset && r.decision != Deny {
				index.own = append(index.own, entry)
			}
			if r.decision != Allow {
				index.restricting = append(index.restricting, entry)
			}
		}
	}
	return index
}

// run judges a run. It also returns a stricter rule that unknown words could make match.
func (ev *evaluation) run(e sdk.Effect) (judgment Judgment, mayMatch *rule) {
	if len(e.Words) == 0 {
		return invalid("the plugin planned a run with no program"), nil
	}
	named := ev.runs.restricting
	if !e.Words[0].Unknown {
		named = ev.runs.byProgram[pattern.ProgramName(e.Words[0].Text)]
	}
	// A run may be written as another program: `[` for test, or `uv run pytest` for pytest.
	var writtenAs []runEntry
	if len(e.Written) > 0 && e.Written[0] != e.Words[0] {
		writtenAs = slices.Concat(ev.runs.restricting, ev.runs.byProgram[pattern.ProgramName(e.Written[0].Text)])
	}
	var best *rule
	for _, entries := range [...][]runEntry{named, ev.runs.anyProgram, writtenAs} {
		for _, entry := range entries {
			if !entry.rule.outranks(best) {
				continue
			}
			answer := entry.match(e)
			switch {
			case answer == pattern.No || ev.runs.overruled(entry, e):
			case answer == pattern.Maybe && entry.rule.preset && !slices.ContainsFunc(e.Words, isUnknown):
				// The unknown word is in an option that the plan found harmless, as in `make -j$(nproc)`.
			case entry.rule.unlessUndoable && ev.whyNotUndoable() == "":
			case answer == pattern.Yes:
				best = entry.rule
			case answer == pattern.Maybe && entry.rule.outranks(mayMatch):
				mayMatch = entry.rule
			}
		}
	}
	if best == nil && !e.Harmless && ev.ruleOrDefault(nil).Decision == Allow {
		best = ev.runs.launchedRule(e)
	}
	judgment = ev.ruleOrDefault(best)
	if best != nil && best.unlessUndoable {
		judgment.Why += ", because " + ev.whyNotUndoable()
	}
	if best == nil && e.Harmless {
		judgment = Judgment{Decision: Allow, Basis: BasisHarmless, Why: "it needs no rule"}
	}
	if mayMatch != nil && (judgment.Decision == Deny || best != nil && !mayMatch.decision.stricterThan(best.decision)) {
		mayMatch = nil
	}
	return judgment, mayMatch
}

func isUnknown(word sdk.Word) bool { return word.Unknown }

// match never says Maybe for an allow rule. Exceptions lean the other way from
// their rule, so that doubt always falls on the side of caution.
func (entry runEntry) match(e sdk.Effect) pattern.Answer {
	exceptions := entry.rule.except.run
	if entry.rule.decision == Allow {
		// A pattern may also spell out the options that the plan sets aside.
		if entry.Match(e.Words, pattern.AsWritten) != pattern.Yes && (len(e.Written) == 0 || entry.Match(e.Written, pattern.AsWritten) != pattern.Yes) ||
			slices.ContainsFunc(exceptions, func(except *pattern.Run) bool { return matchWidely(except, e) != pattern.No }) {
			return pattern.No
		}
		return pattern.Yes
	}
	answer := matchWidely(entry.Run, e)
	if answer != pattern.No && slices.ContainsFunc(exceptions, func(except *pattern.Run) bool {
		return except.Match(e.Words, pattern.ByName) == pattern.Yes || len(e.Written) > 0 && except.Match(e.Written, pattern.ByName) == pattern.Yes
	}) {
		return pattern.No
	}
	return answer
}

func matchWidely(run *pattern.Run, e sdk.Effect) pattern.Answer {
	answer := run.Match(e.Words, pattern.PastOptions)
	if len(e.Written) == 0 || answer == pattern.Yes {
		return answer
	}
	return max(answer, run.Match(e.Written, pattern.ByName))
}

// uncertainRun judges the unanalyzed effect of a run that a rule may or may not match.
func (ev *evaluation) uncertainRun(run sdk.Effect, r *rule) Judgment {
	judgment := ev.unanalyzed()
	// Presets ask about what the sandbox does not prevent. Any pattern could match an
	// unknown program, though, so that is left to the sandbox.
	if r.preset && !run.Words[0].Unknown && ev.policy.Unanalyzed.stricterThan(judgment.Decision) {
		judgment.Decision, judgment.Basis = ev.policy.Unanalyzed, BasisUnanalyzed
	}
	command := plaintext.Clip(strings.TrimPrefix(run.String(), "run "), 200)
	judgment.Effect = sdk.Unanalyzed("a word of " + command + " is not known until it runs")
	judgment.Rule = &r.Rule
	judgment.Why = "it could match " + string(r.decision) + " rule " + strconv.Quote(r.Name) + "; spell the word out"
	return judgment
}
