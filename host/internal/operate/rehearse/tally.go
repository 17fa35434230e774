package rehearse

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
	"github.com/errand/errand/sdk"
)

// varietyForWildcard is how many variants of a command, or files of a folder,
// it takes before a wildcard is narrower than a list that will never be complete.
const varietyForWildcard = 3

// tally counts one agent's answers by the exact pattern that each effect needs.
type tally struct{ byLine map[generate.Line]*need }

// need is an exact pattern, in parts: a command's words or a path's names.
type need struct {
	kind  string
	parts []string
	// family is the start that it shares with the needs that it may be merged with.
	family           []string
	approved, denied int
}

func (n *need) line(parts []string) generate.Line {
	separator := "/"
	if n.kind == string(sdk.KindRun) {
		separator = " "
	}
	return generate.Line{Kind: n.kind, Pattern: strings.Join(parts, separator)}
}

// add counts a prompt, or says why no allow rule would have spared it.
func (t *tally) add(p *prompt, home string) (obstacle string) {
	needs := map[generate.Line]*need{}
	for _, j := range p.asking {
		if n, why := needOf(j, p, home); why != "" {
			obstacle = why
		} else {
			needs[n.line(n.parts)] = n
		}
	}
	if t.byLine == nil {
		t.byLine = map[generate.Line]*need{}
	}
	for line, n := range needs {
		n = cmp.Or(t.byLine[line], n)
		t.byLine[line] = n
		if n.denied += p.denied; obstacle == "" {
			n.approved += p.approved
		}
	}
	return obstacle
}

func needOf(j policy.Judgment, p *prompt, home string) (n *need, obstacle string) {
	switch e := j.Effect; {
	case j.Basis == policy.BasisRule:
		return nil, fmt.Sprintf("ask rule %s wins over any allow; give it an except list", j.Rule)
	case e.Kind == sdk.KindUnanalyzed || e.Kind == sdk.KindEscalation || j.Basis == policy.BasisTree:
		return nil, j.Why
	case !j.SpeaksForItself():
		return nil, "a rule would allow more than was approved"
	case e.Kind == sdk.KindUse:
		n = &need{kind: "tool", parts: []string{pattern.Escape(p.tool)}}
	case e.Kind == sdk.KindRun:
		n = &need{kind: string(e.Kind)}
		for _, word := range e.Words {
			n.parts = append(n.parts, pattern.Quote(word.Text))
		}
		n.family = n.parts[:len(policy.Subcommand(e.Words))]
	default:
		n = pathNeed(j, p.workspace, home)
	}
	text := n.line(n.parts).Pattern
	if _, err := pattern.ParseRun(text, ""); !utf8.ValidString(text) || err != nil && j.Effect.Kind == sdk.KindRun {
		return nil, "it cannot be written as a pattern"
	}
	return n, ""
}

func pathNeed(j policy.Judgment, workspace, home string) *need {
	path, inside := j.Resolved, false
	if rel, err := filepath.Rel(workspace, path); err == nil && j.Basis != policy.BasisOutside {
		if path, inside = rel, true; strings.HasPrefix(rel, "~") {
			path = "./" + rel
		}
	} else if rel, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(rel) {
		path = "~/" + rel
	}
	n := &need{kind: string(j.Effect.Kind), parts: strings.Split(pattern.Escape(filepath.ToSlash(path)), "/")}
	switch {
	case j.Effect.Tree:
		n.parts = append(n.parts, "**")
	case inside && len(n.parts) > 1:
		// The top of the workspace, and what lies outside it, get no wildcard.
		n.family = n.parts[:len(n.parts)-1]
	}
	return n
}

// lines returns the patterns that earn a place in a rule.
func (t *tally) lines(minimum int) []generate.Line {
	var lines []generate.Line
	exact := func(n *need) {
		line := n.line(n.parts)
		line.Comment = approvedTimes(n.approved)
		lines = append(lines, line)
	}
	// What was approved often stands alone, so that one odd variant does not widen it.
	families := map[generate.Line][]*need{}
	for _, n := range t.byLine {
		switch {
		case n.denied > 0 || n.approved == 0:
		case n.approved >= minimum:
			exact(n)
		case len(n.family) > 0:
			families[n.line(n.family)] = append(families[n.line(n.family)], n)
		}
	}
	for _, family := range families {
		shared, approved := family[0].parts, 0
		for _, n := range family {
			approved += n.approved
			for !n.startsWith(shared) {
				shared = shared[:len(shared)-1]
			}
		}
		denied := slices.ContainsFunc(slices.Collect(maps.Values(t.byLine)), func(n *need) bool {
			return n.denied > 0 && n.kind == family[0].kind && n.startsWith(shared)
		})
		switch {
		case approved < minimum:
		case len(family) >= varietyForWildcard && !denied:
			line := family[0].line(append(slices.Clone(shared), "*"))
			line.Comment = fmt.Sprintf("%s, in %d variants", approvedTimes(approved), len(family))
			lines = append(lines, line)
		default:
			for _, n := range family {
				exact(n)
			}
		}
	}
	slices.SortFunc(lines, func(a, b generate.Line) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Pattern, b.Pattern))
	})
	return lines
}

func (n *need) startsWith(parts []string) bool {
	return len(n.parts) >= len(parts) && slices.Equal(n.parts[:len(parts)], parts)
}
