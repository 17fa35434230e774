package policy

import (
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// A preset's deny or ask rule yields to a milder rule of the operator's that
// names the same thing. A blanket such as `git *` or `**` does not count, since
// whoever writes one is not thinking of `git push` or of .env.

// yieldsTo reports whether r is a preset's rule that other may overrule.
func (r *rule) yieldsTo(other *rule) bool {
	return r.preset && !other.preset && !other.tightensOnly && !other.unlessUndoable && r.decision.stricterThan(other.decision)
}

// overruled reports whether the operator has a milder pattern for a run that
// spells out at least as many words as the entry does.
func (r *runRules) overruled(entry runEntry, e sdk.Effect) bool {
	return entry.rule.preset && slices.ContainsFunc(r.own, func(own runEntry) bool {
		if !entry.rule.yieldsTo(own.rule) || own.match(e) != pattern.Yes {
			return false
		}
		named := own.NamedWords()
		// The words of a launcher do not count: `uv run *` names nothing of `uv run git push`.
		if own.Match(e.Words, pattern.ByName) != pattern.Yes && entry.Match(e.Words, pattern.PastOptions) != pattern.No {
			named -= max(len(e.Written)-len(e.Words), 0)
		}
		return named >= entry.NamedWords()
	})
}

// overrulingPaths returns the operator's patterns to which a rule yields: those
// that the rule would match if they were paths.
func overrulingPaths(roots *roots, r *rule, rules []*rule, of func(*patterns) []pattern.Path) []pathEntry {
	if !r.preset {
		return nil
	}
	var entries []pathEntry
	for _, own := range rules {
		if !r.yieldsTo(own) {
			continue
		}
		restricted := roots.rootAllWidely(of(&r.patterns))
		for _, path := range of(&own.patterns) {
			base := roots.base(path)
			glob := rootedGlob{foldedKey(base), path.Glob.Folded()}
			if base != "" && slices.ContainsFunc(restricted, glob.isNamedBy) {
				entries = append(entries, pathEntry{rootedGlob: glob, writtenBase: glob.base, except: roots.rootAllWidely(of(&own.except))})
			}
		}
	}
	return entries
}

// isNamedBy reports whether other matches p taken as a path, with or without a final star.
func (p rootedGlob) isNamedBy(other rootedGlob) bool {
	asPath := strings.TrimSuffix(p.base+"/"+p.glob.String(), "/")
	return other.match(asPath) || other.match(strings.TrimRight(asPath, "*/"))
}
