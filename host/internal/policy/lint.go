package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// Lint warns of rules that can never match, are always overridden, or do not
// mean what they seem to.
func (p *Policy) Lint() hcl.Diagnostics {
	var diags hcl.Diagnostics
	warn := func(at hcl.Range, summary, format string, args ...any) {
		diags = append(diags, &hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &at})
	}
	const never = "Rule can never match"
	for _, r := range p.rules {
		if len(r.sources) == 0 {
			warn(r.header, never, "Rule %q has no run, read, write or tool pattern.", r.Name)
		}
		if r.agents != nil && len(r.agents) == 0 {
			warn(r.header, never, "Rule %q has an empty list of agents. Leave the list out to bind every agent.", r.Name)
		}
		for _, agent := range r.agents {
			if !slices.Contains(p.options.Agents, agent.text) {
				warn(agent.at, "Unknown agent", "Rule %q can never match for %q, because no agent has that name.%s", r.Name, agent.text, hcltext.DidYouMean(agent.text, p.options.Agents))
			}
		}
		for _, s := range r.sources {
			var one patterns
			if one.add(s.kind, s.text, p.options.Home) != nil {
				continue
			}
			if why := p.misspelled(r, s, one); why != "" {
				warn(s.at, "Pattern does not match what it seems to", "In rule %q, %q %s.", r.Name, s.text, why)
			} else if r.except.cover(one, r.decision != Allow) {
				warn(s.at, never, "All that %q matches is in the except list of rule %q.", s.text, r.Name)
			} else if other := p.overriding(r, one); other != nil {
				warn(s.at, "Rule is always overridden", "%q in %s rule %q never decides: %s rule %s matches all that it does, and the stricter rule wins. To make room, give that rule an except list.",
					s.text, r.decision, r.Name, other.decision, other.Rule)
			}
		}
	}
	for _, test := range p.Tests {
		if test.Agent != "" && !slices.Contains(p.options.Agents, test.Agent) {
			warn(test.Range, "Unknown agent", "Test %q names the agent %q, which does not exist.%s", test.Name, test.Agent, hcltext.DidYouMean(test.Agent, p.options.Agents))
		}
	}
	return diags
}

// LintTools warns of tool patterns that match none of the tools there are.
func (p *Policy) LintTools(tools []string) (diags hcl.Diagnostics) {
	for _, r := range p.rules {
		for _, s := range r.sources {
			if s.kind != kindTool {
				continue
			}
			if word, err := pattern.ParseWord(s.text); err == nil && !slices.ContainsFunc(tools, word.Match) {
				diags = append(diags, &hcl.Diagnostic{
					Severity: hcl.DiagWarning, Summary: "Unknown tool", Subject: s.at.Ptr(),
					Detail: fmt.Sprintf("In rule %q, %q can never match, because no enabled plugin has such a tool.%s", r.Name, s.text, hcltext.DidYouMean(s.text, tools)),
				})
			}
		}
	}
	return diags
}

// overriding returns a stricter rule that matches whenever one pattern of r does.
func (p *Policy) overriding(r *rule, one patterns) *rule {
	for _, other := range p.rules {
		bindsAll := other.agents == nil || r.agents != nil && !slices.ContainsFunc(r.agents, func(a located) bool { return !other.binds(a.text) })
		if other.decision.stricterThan(r.decision) && bindsAll && !other.except.haveKindOf(one) && other.cover(one, r.decision != Allow) {
			return other
		}
	}
	return nil
}

func (p patterns) haveKindOf(one patterns) bool {
	return len(p.run)*len(one.run)+len(p.read)*len(one.read)+len(p.write)*len(one.write)+len(p.tool)*len(one.tool) > 0
}

// cover reports whether p certainly matches all that one does.
func (p patterns) cover(one patterns, oneFloats bool) bool {
	paths := func(a, b pattern.Path) bool { return a.Covers(b, oneFloats) }
	return covered(p.run, one.run, (*pattern.Run).Covers) && covered(p.tool, one.tool, pattern.Word.Covers) &&
		covered(p.read, one.read, paths) && covered(p.write, one.write, paths)
}

func covered[T any](wide, narrow []T, covers func(a, b T) bool) bool {
	return !slices.ContainsFunc(narrow, func(b T) bool {
		return !slices.ContainsFunc(wide, func(a T) bool { return covers(a, b) })
	})
}

// misspelled says how a pattern falls into a common trap, if it does.
func (p *Policy) misspelled(r *rule, s source, one patterns) string {
	switch s.kind {
	case kindRun:
		return misspelledRun(s.text, r.decision)
	case kindTool:
		if strings.ContainsAny(s.text, " ()/") {
			return "can never match: a tool's name has no spaces, slashes or parentheses"
		}
		if r.decision == Allow && listed(" local_exec read_file write_file edit_file list_directory search find_files ", s.text) {
			return "can never match: that tool's calls are judged by what they do; allow them with run, read or write"
		}
		return ""
	}
	switch {
	case strings.HasPrefix(s.text, "$"):
		return "can never match: variables are not expanded; start with ~/ for the home folder"
	case strings.HasPrefix(s.text, "~") && strings.Contains(s.text, "/") && !strings.HasPrefix(s.text, "~/"):
		return "can never match: only ~/ stands for a home folder"
	case strings.HasPrefix(s.text, "!"):
		return "can never match: ! does not negate; use except"
	}
	for _, path := range slices.Concat(one.read, one.write) {
		var why string
		if r.decision == Allow {
			why = p.throughLink(path)
		} else {
			why = p.bareFolder(r, s.kind, path)
		}
		if why != "" {
			return why
		}
	}
	return ""
}

func misspelledRun(text string, decision Decision) string {
	words := strings.Fields(text)
	if strings.ContainsAny(text, `'"\`) {
		words = words[:1] // the rest may be inside quotes
	}
	operator := func(word string) bool {
		return slices.Contains([]string{"&&", "||", "|", "&", ">", ">>", "<", "2>", "2>&1"}, word) || len(word) > 1 && strings.HasSuffix(word, ";")
	}
	switch name, _, assigns := strings.Cut(words[0], "="); {
	case slices.ContainsFunc(words, operator):
		return "can never match: each command of a list or a pipe is judged alone, and a redirection is a read or a write"
	case assigns && !strings.ContainsAny(name, "/*"):
		return "can never match: a command is matched without the variables before it"
	case slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "$") }):
		return "can never match what the variable stands for: variables are not expanded; write ~ for the home folder, or *"
	case decision == Allow && len(words) > 2 && listed(" timeout time nice stdbuf ", words[0]):
		return "allows only the wrapper, which needs no rule; write the command inside it alone"
	case strings.HasSuffix(text, ":*") && len(words) <= 2:
		return `can never match the command with arguments: for any arguments, end with a space and a *`
	}
	return ""
}
