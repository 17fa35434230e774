package policy

import (
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// anchorLifetime, times the number of anchors, is how long their resolved links
// are cached. So the anchors of a usual policy are resolved anew for each call,
// while a policy with a thousand resolves them at most ten times a second.
const anchorLifetime = 100 * time.Microsecond

// pathRules are the read or the write patterns of a judge.
type pathRules struct {
	allowing, restricting pathIndex
	// anchors are the literal starts of restricting patterns. Where one is a
	// link, as ~/.ssh into a folder of dotfiles, the pattern covers its target too.
	anchors []anchor

	mu      sync.Mutex
	checked time.Time
	linked  *pathIndex
}

type anchor struct {
	path  string
	entry pathEntry
}

// rootedGlob is a path pattern whose start has been made absolute.
type rootedGlob struct {
	base string
	glob pattern.Glob
}

func (p rootedGlob) match(name string) bool {
	rel, ok := below(name, p.base)
	return ok && p.glob.Match(rel)
}

func (p rootedGlob) couldMatchBelow(dir string) bool {
	if rel, ok := below(dir, p.base); ok {
		return p.glob.CouldMatchBelow(rel)
	}
	return keyWithin(p.base, dir)
}

type pathEntry struct {
	rootedGlob
	// writtenBase is the base before its links were resolved, which is what exceptions match.
	writtenBase string
	rule        *rule
	except      []rootedGlob
	// overruledBy are the operator's patterns to which a preset's rule yields.
	overruledBy []pathEntry
}

// indexPaths indexes one kind of pattern of the rules that pass a test.
func indexPaths(roots *roots, rules []*rule, wanted func(*rule) bool, of func(*patterns) []pattern.Path) *pathRules {
	index := &pathRules{}
	for _, r := range rules {
		if !wanted(r) {
			continue
		}
		except := roots.rootAllWidely(of(&r.except))
		overruledBy := overrulingPaths(roots, r, rules, of)
		for _, path := range of(&r.patterns) {
			if r.decision == Allow {
				base := roots.base(path)
				if base != "" && (roots.hasInside || path.Root != pattern.Workspace) {
					index.allowing.add(pathEntry{rootedGlob: rootedGlob{key(base), path.Glob}, rule: r, except: except})
				}
			} else if p, ok := roots.rootWidely(path); ok {
				entry := pathEntry{p, p.base, r, except, overruledBy}
				index.restricting.add(entry)
				if !path.Floating && path.Prefix != "." {
					index.anchors = append(index.anchors, anchor{roots.base(path), entry})
				}
			}
		}
	}
	return index
}

// rootWidely makes absolute a pattern of a deny or ask rule, or an exception.
// These ignore case where the system does, and one that starts with **/ matches anywhere.
func (p *roots) rootWidely(path pattern.Path) (rootedGlob, bool) {
	if path.Floating {
		return rootedGlob{"", path.Glob.Folded()}, true
	}
	base := p.base(path)
	return rootedGlob{foldedKey(base), path.Glob.Folded()}, base != ""
}

func (p *roots) rootAllWidely(paths []pattern.Path) []rootedGlob {
	var globs []rootedGlob
	for _, path := range paths {
		if glob, ok := p.rootWidely(path); ok {
			globs = append(globs, glob)
		}
	}
	return globs
}

// restrictions are the deny and ask patterns, as written and through links.
type restrictions [2]*pathIndex

func (r *pathRules) restrictions() restrictions {
	if len(r.anchors) == 0 {
		return restrictions{&r.restricting}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.linked == nil || time.Since(r.checked) > time.Duration(len(r.anchors))*anchorLifetime {
		r.linked = &pathIndex{}
		for _, a := range r.anchors {
			if resolved, err := fspath.Resolve(a.path, false); err == nil && len(resolved.Hops) > 0 {
				a.entry.base = foldedKey(resolved.Target)
				r.linked.add(a.entry)
			}
		}
		r.checked = time.Now()
	}
	return restrictions{&r.restricting, r.linked}
}

// find returns the strictest rule that covers any of a file's names.
func (r restrictions) find(names []string) (best *rule) {
	for _, index := range r {
		for _, name := range names {
			index.candidates(name, func(e *pathEntry) {
				if e.rule.outranks(best) && e.match(name) && !e.excepts(name) {
					best = e.rule
				}
			})
		}
	}
	return best
}

func (e *pathEntry) excepts(name string) bool {
	matches := func(p rootedGlob) bool {
		return p.match(name) || e.base != e.writtenBase && p.match(e.writtenBase+name[len(e.base):])
	}
	overrules := func(own pathEntry) bool { return matches(own.rootedGlob) && !slices.ContainsFunc(own.except, matches) }
	return slices.ContainsFunc(e.except, matches) || slices.ContainsFunc(e.overruledBy, overrules)
}

// allowance returns the allow entry that covers a file. For a whole folder, it
// must cover what is below too.
func (r *pathRules) allowance(target string, names []string, whole bool) (best *pathEntry) {
	if len(r.allowing.all) == 0 {
		return nil
	}
	name := key(target)
	r.allowing.candidates(name, func(e *pathEntry) {
		if (best == nil || e.rule.outranks(best.rule)) && (!whole || e.glob.Whole()) && e.match(name) &&
			!slices.ContainsFunc(e.except, func(p rootedGlob) bool { return slices.ContainsFunc(names, p.match) }) {
			best = e
		}
	})
	return best
}

// pathIndex finds the patterns that concern a path, however many others there are.
type pathIndex struct {
	all []*pathEntry
	// An entry is filed under a name that its glob spells out, or else under its base.
	byName, byBase map[string][]*pathEntry
}

func (x *pathIndex) add(e pathEntry) {
	if x.all == nil {
		x.byName, x.byBase = map[string][]*pathEntry{}, map[string][]*pathEntry{}
	}
	x.all = append(x.all, &e)
	if name, ok := e.glob.Name(); ok {
		x.byName[name] = append(x.byName[name], &e)
	} else {
		x.byBase[e.base] = append(x.byBase[e.base], &e)
	}
}

func (x *pathIndex) candidates(path string, visit func(*pathEntry)) {
	if x == nil || x.all == nil {
		return
	}
	start := 0
	for i := 0; i <= len(path); i++ {
		if i < len(path) && path[i] != '/' {
			continue
		}
		for _, e := range x.byBase[path[:i]] {
			visit(e)
		}
		for _, e := range x.byName[path[start:i]] {
			visit(e)
		}
		start = i + 1
	}
}
