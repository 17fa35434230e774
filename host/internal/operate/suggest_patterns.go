package operate

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/host/internal/policy/preset"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// varietyForWildcard is how many variants of a command, or files of a folder,
// it takes before a wildcard is narrower than a list that will never be complete.
const varietyForWildcard = 3

// answerCounts counts one agent's answers by the exact pattern that each effect needs.
type answerCounts struct {
	byLine map[generate.Line]*candidate
	// denied are the effects that an approver denied.
	denied []sdk.Effect
}

// candidate is an exact pattern, in parts: a command's words or a path's names.
type candidate struct {
	kind  string
	parts []string
	// family is the start that it shares with the candidates that it may be merged with.
	family           []string
	approved, denied int
}

func (c *candidate) line(parts []string) generate.Line {
	separator := "/"
	if c.kind == string(sdk.KindRun) {
		separator = " "
	}
	return generate.Line{Kind: c.kind, Pattern: strings.Join(parts, separator)}
}

// add counts a prompt, or says why no allow rule would have spared it.
func (a *answerCounts) add(p *prompt, home string) (obstacle string) {
	candidates := map[generate.Line]*candidate{}
	for _, j := range p.asking {
		if p.denied > 0 {
			a.denied = append(a.denied, j.Effect)
		}
		if c, why := candidateFor(j, p, home); why != "" {
			obstacle = why
		} else {
			candidates[c.line(c.parts)] = c
		}
	}
	if a.byLine == nil {
		a.byLine = map[generate.Line]*candidate{}
	}
	for line, c := range candidates {
		c = cmp.Or(a.byLine[line], c)
		a.byLine[line] = c
		c.denied += p.denied
		if obstacle == "" {
			c.approved += p.approved
		}
	}
	return obstacle
}

func candidateFor(j policy.Judgment, p *prompt, home string) (c *candidate, obstacle string) {
	e := j.Effect
	switch {
	case j.Basis == policy.BasisRule && preset.IsFile(j.Rule.File):
		return nil, fmt.Sprintf("the preset's rule %s asks; to overrule it, write an allow rule that names the same command or file", j.Rule)
	case j.Basis == policy.BasisRule:
		return nil, fmt.Sprintf("ask rule %s wins over any allow; give it an except list", j.Rule)
	case e.Kind == sdk.KindUnanalyzed || e.Kind == sdk.KindEscalation || j.Basis == policy.BasisTree:
		return nil, j.Why
	case !j.SelfContained():
		return nil, "a rule would allow more than was approved"
	case e.Kind == sdk.KindUse:
		c = &candidate{kind: "tool", parts: []string{pattern.Escape(p.tool)}}
	case e.Kind == sdk.KindRun:
		c = &candidate{kind: string(e.Kind), parts: policy.RunPattern(e)}
		c.family = c.parts[:min(len(policy.Command(e)), len(c.parts))]
	case e.Kind == sdk.KindConnect:
		endpoint, err := pattern.ParseEndpoint(e.Host)
		if err != nil {
			return nil, "it cannot be written as a pattern"
		}
		c = &candidate{kind: string(e.Kind), parts: []string{endpoint.String()}}
	default:
		c = pathCandidate(j, p.workspace, home)
	}
	text := c.line(c.parts).Pattern
	_, err := pattern.ParseRun(text, "")
	if !utf8.ValidString(text) || err != nil && j.Effect.Kind == sdk.KindRun {
		return nil, "it cannot be written as a pattern"
	}
	return c, ""
}

func pathCandidate(j policy.Judgment, workspace, home string) *candidate {
	path, inside := j.Resolved, false
	if rel, ok := fspath.Rel(path, workspace); ok && j.Basis != policy.BasisOutside {
		path, inside = rel, true
		if strings.HasPrefix(rel, "~") {
			path = "./" + rel
		}
	} else if rel, ok := fspath.Rel(path, home); ok {
		path = "~/" + rel
	}
	c := &candidate{kind: string(j.Effect.Kind), parts: strings.Split(pattern.Escape(filepath.ToSlash(path)), "/")}
	switch {
	case j.Effect.Tree:
		c.parts = append(c.parts, "**")
	case inside && len(c.parts) > 1:
		// The top of the workspace, and what lies outside it, get no wildcard.
		c.family = c.parts[:len(c.parts)-1]
	}
	return c
}

// lines returns the patterns to suggest: those approved at least minimum times, alone or as a family.
func (a *answerCounts) lines(minimum int) []generate.Line {
	var lines []generate.Line
	exact := func(c *candidate) {
		line := c.line(c.parts)
		line.Comment = approvedTimes(c.approved)
		lines = append(lines, line)
	}
	// What was approved often stands alone, so that one odd variant does not widen it.
	families := map[generate.Line][]*candidate{}
	for _, c := range a.byLine {
		switch {
		case c.denied > 0 || c.approved == 0:
		case c.approved >= minimum:
			exact(c)
		case len(c.family) > 0:
			families[c.line(c.family)] = append(families[c.line(c.family)], c)
		}
	}
	for _, family := range families {
		shared, approved := family[0].parts, 0
		for _, c := range family {
			approved += c.approved
			for !c.startsWith(shared) {
				shared = shared[:len(shared)-1]
			}
		}
		denied := slices.ContainsFunc(slices.Collect(maps.Values(a.byLine)), func(c *candidate) bool {
			return c.denied > 0 && c.kind == family[0].kind && c.startsWith(shared)
		})
		switch {
		case approved < minimum:
		case len(family) >= varietyForWildcard && !denied:
			line := family[0].line(slices.CompactFunc(append(slices.Clone(shared), "*"), bothStars))
			line.Comment = fmt.Sprintf("%s, in %d variants", approvedTimes(approved), len(family))
			lines = append(lines, line)
		default:
			for _, c := range family {
				exact(c)
			}
		}
	}
	lines = slices.DeleteFunc(lines, a.matchesDenied)
	slices.SortFunc(lines, func(a, b generate.Line) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Pattern, b.Pattern))
	})
	return lines
}

func bothStars(a, b string) bool { return a == "*" && b == "*" }

// matchesDenied reports whether a pattern for commands or hosts takes in one that an approver denied.
func (a *answerCounts) matchesDenied(line generate.Line) bool {
	p, err := policy.ParsePattern(policy.Kind(line.Kind), line.Pattern, "")
	return err == nil && slices.ContainsFunc(a.denied, func(e sdk.Effect) bool {
		switch {
		case p.Kind == policy.KindRun && e.Kind == sdk.KindRun:
			return p.Run.Match(e.Words, pattern.AsWritten) != pattern.No
		case p.Kind == policy.KindConnect && e.Kind == sdk.KindConnect:
			endpoint, _ := pattern.ParseEndpoint(e.Host)
			return slices.ContainsFunc(endpoint.Ports(), func(port int) bool { return p.Host.Match(endpoint.Host, port) })
		}
		return false
	})
}

func (c *candidate) startsWith(parts []string) bool {
	return len(c.parts) >= len(parts) && slices.Equal(c.parts[:len(parts)], parts)
}
