// Package lint warns of rules that can never match, are always overridden, or
// do not mean what they seem to.
package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/policy"
)

const neverMatches = "Rule can never match"

type linter struct {
	home   string
	agents []string
	// workspaces has each agent's working directory, which may be empty.
	workspaces map[string]string
	// restricting holds the patterns of ask and deny rules that could override another.
	restricting index
	diags       hcl.Diagnostics
}

// Policy returns warnings about the rules and tests of a configuration.
func Policy(c *config.Config) hcl.Diagnostics {
	l := linter{home: c.Home, workspaces: map[string]string{}, restricting: index{}}
	for _, agent := range c.Agents {
		l.agents = append(l.agents, agent.Name)
		l.workspaces[agent.Name] = agent.WorkingDirectory
	}
	rules := ownRules(c.Policy)
	for _, r := range rules {
		l.indexIfRestricting(r)
	}
	for _, r := range rules {
		l.checkAgents(r)
		l.checkPatterns(r)
	}
	for _, test := range c.Policy.Tests {
		if _, known := l.workspaces[test.Agent]; !known && test.Agent != "" {
			l.warn(test.Range, "Unknown agent", "Test %q names the agent %q, which does not exist.%s",
				test.Name, test.Agent, l.didYouMean(test.Agent, l.agents))
		}
	}
	return l.diags
}

// Tools warns of tool patterns that match none of the tools there are, and do
// not look like a connected client's own.
func Tools(p *policy.Policy, tools []string) hcl.Diagnostics {
	var l linter
	for _, r := range ownRules(p) {
		for _, pattern := range r.Patterns {
			if pattern.Kind == policy.KindTool && !slices.ContainsFunc(tools, pattern.Tool.Match) && !namesClientTool(pattern.Text, tools) {
				l.warn(pattern.Range, "Unknown tool", "In rule %q, %q matches no tool of an enabled plugin, so it can match only a connected client's own tool.%s",
					r.Name, pattern.Text, l.didYouMean(pattern.Text, tools))
			}
		}
	}
	return l.diags
}

// namesClientTool reports whether a pattern is spelled as only clients spell a
// tool: with the prefix of another MCP server, or like Claude Code's WebSearch.
func namesClientTool(pattern string, tools []string) bool {
	if server, ok := strings.CutPrefix(pattern, "mcp_"); ok {
		return !strings.HasPrefix(strings.TrimPrefix(server, "_"), "errand_")
	}
	isMiscased := slices.ContainsFunc(tools, func(tool string) bool { return strings.EqualFold(tool, pattern) })
	first, _ := utf8.DecodeRuneInString(pattern)
	return unicode.IsUpper(first) && !strings.Contains(pattern, "_") && !isMiscased
}

// ownRules leaves out the presets' rules, which the operator cannot change.
func ownRules(p *policy.Policy) []*policy.Definition {
	return slices.DeleteFunc(slices.Clone(p.Rules), func(r *policy.Definition) bool { return r.Preset })
}

func (l *linter) warn(at hcl.Range, summary, format string, args ...any) {
	l.diags = append(l.diags, &hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &at})
}

// didYouMean suggests a name only for the first warnings, since each suggestion
// is a comparison with every candidate.
func (l *linter) didYouMean(name string, candidates []string) string {
	const maxSuggestions = 100
	if len(l.diags) >= maxSuggestions {
		return ""
	}
	return hcltext.DidYouMean(name, candidates)
}

func (l *linter) indexIfRestricting(r *policy.Definition) {
	if r.Decision == policy.Allow {
		return
	}
	// A rule with exceptions may leave room for the patterns that it covers.
	excepted := map[policy.Kind]bool{}
	for _, exception := range r.Except {
		excepted[exception.Kind] = true
	}
	for _, p := range r.Patterns {
		if !excepted[p.Kind] {
			l.restricting.add(r, p)
		}
	}
}

func (l *linter) checkAgents(r *policy.Definition) {
	if r.Agents != nil && len(r.Agents) == 0 {
		l.warn(r.Range, neverMatches, "Rule %q has an empty list of agents. Leave the list out to bind every agent.", r.Name)
	}
	for i, agent := range r.Agents {
		if _, known := l.workspaces[agent]; !known {
			l.warn(r.AgentRanges[i], "Unknown agent", "Rule %q can never match for %q, because no agent has that name.%s",
				r.Name, agent, l.didYouMean(agent, l.agents))
		}
	}
}

func (l *linter) checkPatterns(r *policy.Definition) {
	if len(r.Patterns) == 0 {
		l.warn(r.Range, neverMatches, "Rule %q has no run, read, write, connect or tool pattern.", r.Name)
	}
	own, exceptions := newIndex(r, r.Patterns), newIndex(r, r.Except)
	// A **/ pattern reaches outside the workspace only in an ask or deny rule.
	floats := r.Decision != policy.Allow
	for _, p := range r.Patterns {
		if why := cmp.Or(misspelled(p, r.Decision), l.checkOnDisk(r, p, own)); why != "" {
			l.warn(p.Range, "Pattern does not match what it seems to", "In rule %q, %q %s.", r.Name, p.Text, why)
			continue
		}
		if exceptions.covers(p, floats) {
			l.warn(p.Range, neverMatches, "All that %q matches is in the except list of rule %q.", p.Text, r.Name)
			continue
		}
		for other := range l.restricting.covering(p, floats) {
			if overrides(other, r) {
				l.warn(p.Range, "Rule is always overridden",
					"%q in %s rule %q never decides: %s rule %s matches all that it does, and the stricter rule wins. To make room, give that rule an except list.",
					p.Text, r.Decision, r.Name, other.Decision, other.Rule)
				break
			}
		}
	}
}

// overrides reports whether an ask or deny rule is stricter than r, and applies to every agent that r does.
func overrides(restricting, r *policy.Definition) bool {
	if r.Decision == policy.Deny || r.Decision == restricting.Decision {
		return false
	}
	if r.Agents == nil {
		return restricting.Agents == nil
	}
	return !slices.ContainsFunc(r.Agents, func(agent string) bool { return !restricting.AppliesTo(agent) })
}
