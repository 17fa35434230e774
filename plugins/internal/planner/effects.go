package planner

import (
	"hash/maphash"
	"slices"

	"github.com/errand/errand/sdk"
)

const (
	// maxEffects and maxBytes bound what is reported in full.
	maxEffects = 4096
	maxBytes   = 4 << 20
	maxReasons = 16
	// maxArrivals bounds the entries of copied folders, which come on top of maxEffects.
	maxArrivals = 10_000
)

// effects is a bounded list without repeats.
type effects struct {
	list []sdk.Effect
	// index finds an effect by its hash, once the list is too long to scan.
	index    map[uint64]int
	seed     maphash.Seed
	bytes    int
	reasons  int
	arrivals int
	// outlines are the runs that were kept past the limit, by their first words.
	outlines map[[2]string]bool
}

func (e *effects) full() bool { return len(e.list) >= maxEffects+e.arrivals || e.bytes >= maxBytes }

// add reports whether effect was new.
func (e *effects) add(effect sdk.Effect) bool {
	switch {
	case effect.Kind == sdk.KindUnanalyzed:
		if e.reasons >= maxReasons || !e.insert(effect) {
			return false
		}
		e.reasons++
		return true
	case !e.full():
		return e.insert(effect)
	case effect.Kind == sdk.KindRun:
		e.outline(effect)
	}
	return false
}

// outline keeps, of the runs past the limit, one for each program and
// subcommand, and then one for each program: padding must not hide `rm`.
func (e *effects) outline(run sdk.Effect) {
	const maxWords, maxText = 8, 256
	key := [2]string{run.Words[0].Text}
	if len(run.Words) > 1 && len(e.outlines) < maxEffects {
		key[1] = run.Words[1].Text
	}
	if e.outlines[key] || len(e.outlines) >= 4*maxEffects {
		return
	}
	if e.outlines == nil {
		e.outlines = map[[2]string]bool{}
	}
	e.outlines[key] = true
	end := slices.IndexFunc(run.Words, func(word sdk.Word) bool { return len(word.Text) > maxText })
	if end < 0 || end > maxWords {
		end = min(maxWords, len(run.Words))
	}
	if run.Written = nil; end < len(run.Words) {
		run.Words = append(slices.Clone(run.Words[:end]), sdk.Word{Text: "...", Unknown: true})
	}
	e.list = append(e.list, run)
}

func (e *effects) insert(effect sdk.Effect) bool {
	const scanned = 32
	if len(e.list) < scanned {
		for i := range e.list {
			if same(&e.list[i], &effect) {
				return false
			}
		}
	} else {
		if e.index == nil {
			e.index, e.seed = map[uint64]int{}, maphash.MakeSeed()
			for i := range e.list {
				e.index[e.hash(&e.list[i])] = i
			}
		}
		hash := e.hash(&effect)
		if i, ok := e.index[hash]; ok && same(&e.list[i], &effect) {
			return false
		}
		e.index[hash] = len(e.list)
	}
	if e.list == nil {
		e.list = make([]sdk.Effect, 0, 8)
	}
	e.list = append(e.list, effect)
	const perWord = 16
	e.bytes += len(effect.Path) + perWord*(len(effect.Words)+len(effect.Written))
	for _, words := range [...][]sdk.Word{effect.Words, effect.Written} {
		for _, word := range words {
			e.bytes += len(word.Text) + len(word.Prefix)
		}
	}
	return true
}

func (e *effects) hash(effect *sdk.Effect) uint64 {
	sum := maphash.Comparable(e.seed, facets(effect))
	for _, words := range [...][]sdk.Word{effect.Words, effect.Written} {
		for _, word := range words {
			sum = sum*31 + maphash.Comparable(e.seed, word)
		}
	}
	return sum
}

// effectFacets is the comparable part of an effect.
type effectFacets struct {
	kind         sdk.Kind
	path, reason string
	flags        [6]bool
}

func facets(e *sdk.Effect) effectFacets {
	return effectFacets{e.Kind, e.Path, e.Reason, [...]bool{e.Harmless, e.Tree, e.Possible, e.NoFollow, e.SkipHidden, e.FollowLinks}}
}

func same(a, b *sdk.Effect) bool {
	return a.Kind == b.Kind && facets(a) == facets(b) && slices.Equal(a.Words, b.Words) && slices.Equal(a.Written, b.Written)
}
