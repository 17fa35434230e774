package policy

import (
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// anchorRest is how long the look-up of one anchor is trusted. It bounds the
// share of time spent on them: a few are fresh for every call, and a thousand
// are a tenth of a second old at most.
const anchorRest = 100 * time.Microsecond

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

// placed is a pattern in a scope.
type placed struct {
	base string
	glob pattern.Glob
}

func (p placed) match(name string) bool {
	rel, ok := below(name, p.base)
	return ok && p.glob.Match(rel)
}

func (p placed) couldMatchBelow(dir string) bool {
	if rel, ok := below(dir, p.base); ok {
		return p.glob.CouldMatchBelow(rel)
	}
	return within(p.base, dir)
}

type pathEntry struct {
	placed
	// writtenBase is the base that the rule's exceptions know, before links.
	writtenBase string
	rule        *rule
	except      []placed
}

func indexPaths(places *places, rules []*rule, of func(*patterns) []pattern.Path) *pathRules {
	index := &pathRules{}
	for _, r := range rules {
		var except []placed
		for _, path := range of(&r.except) {
			if p, ok := places.placeWidely(path); ok {
				except = append(except, p)
			}
		}
		for _, path := range of(&r.patterns) {
			if r.decision == Allow {
				if base := places.base(path); base != "" && (places.hasInside || path.Root != pattern.Workspace) {
					index.allowing.add(pathEntry{placed: placed{key(base), path.Glob}, rule: r, except: except})
				}
			} else if p, ok := places.placeWidely(path); ok {
				entry := pathEntry{p, p.base, r, except}
				index.restricting.add(entry)
				if !path.Floating && path.Prefix != "." {
					index.anchors = append(index.anchors, anchor{places.base(path), entry})
				}
			}
		}
	}
	return index
}

// placeWidely places a pattern of a restricting rule, or an exception.
func (p *places) placeWidely(path pattern.Path) (placed, bool) {
	if path.Floating {
		return placed{"", path.Glob.Folded()}, true
	}
	base := p.base(path)
	return placed{foldedKey(base), path.Glob.Folded()}, base != ""
}

// restrictions are the deny and ask patterns, as written and through links.
type restrictions [2]*pathIndex

func (r *pathRules) restrictions() restrictions {
	if len(r.anchors) == 0 {
		return restrictions{&r.restricting}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.linked == nil || time.Since(r.checked) > time.Duration(len(r.anchors))*anchorRest {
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
	return slices.ContainsFunc(e.except, func(p placed) bool {
		return p.match(name) || e.base != e.writtenBase && p.match(e.writtenBase+name[len(e.base):])
	})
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
			!slices.ContainsFunc(e.except, func(p placed) bool { return slices.ContainsFunc(names, p.match) }) {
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
