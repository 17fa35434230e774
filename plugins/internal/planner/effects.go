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
	// maxCopied bounds the entries of copied folders, which come on top of maxEffects.
	maxCopied = 10_000
)

// effects is a bounded list without repeats.
type effects struct {
	list []sdk.Effect
	// index finds an effect by its hash, once the list is too long to scan.
	index   map[uint64]int
	seed    maphash.Seed
	bytes   int
	reasons int
	copied  int
	// summaries are the runs that were kept past the limit, by their first words.
	summaries map[[2]string]bool
}

func (e *effects) full() bool { return len(e.list) >= maxEffects+e.copied || e.bytes >= maxBytes }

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
		e.summarize(effect)
	}
	return false
}

// summarize keeps a shortened run past the limit, so that a long command cannot
// hide an `rm` from deny rules. It keeps one for each program and subcommand,
// and when those grow too many, one for each program.
func (e *effects) summarize(run sdk.Effect) {
	const maxWords, maxText = 8, 256
	key := [2]string{run.Words[0].Text}
	if len(run.Words) > 1 && len(e.summaries) < maxEffects {
		key[1] = run.Words[1].Text
	}
	if e.summaries[key] || len(e.summaries) >= 4*maxEffects {
		return
	}
	if e.summaries == nil {
		e.summaries = map[[2]string]bool{}
	}
	e.summaries[key] = true
	end := slices.IndexFunc(run.Words, func(word sdk.Word) bool { return len(word.Text) > maxText })
	if end < 0 || end > maxWords {
		end = min(maxWords, len(run.Words))
	}
	run.Written = nil
	if end < len(run.Words) {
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
	sum := maphash.Comparable(e.seed, keyOf(effect))
	for _, words := range [...][]sdk.Word{effect.Words, effect.Written} {
		for _, word := range words {
			sum = sum*31 + maphash.Comparable(e.seed, word)
		}
	}
	return sum
}

// effectKey is the comparable part of an effect.
type effectKey struct {
	kind               sdk.Kind
	path, host, reason string
	flags              [8]bool
}

func keyOf(e *sdk.Effect) effectKey {
	return effectKey{e.Kind, e.Path, e.Host, e.Reason, [...]bool{e.Harmless, e.RunsInput, e.Tree, e.Possible, e.NoFollow, e.SkipHidden, e.FollowLinks, e.Listed}}
}

func same(a, b *sdk.Effect) bool {
	return a.Kind == b.Kind && keyOf(a) == keyOf(b) && slices.Equal(a.Words, b.Words) && slices.Equal(a.Written, b.Written) &&
		slices.Equal(a.Files, b.Files)
}
