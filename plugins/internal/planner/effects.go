package planner

import (
	"hash/maphash"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

const (
	// maxEffects and maxBytes bound what is reported in full.
	maxEffects = 4096
	maxBytes   = 4 << 20
	maxReasons = 16
	// maxArrivals bounds the entries of copied folders, which come on top of maxEffects.
	maxArrivals = 10_000
	maxPath     = 4096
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

// hazards are things that are harmless apart and not together, in either order,
// since a loop or a background job can turn the order around.
type hazards struct {
	// Opening /dev/stdout opens anew the file behind it, which crossed
	// descriptors could have opened the other way.
	crossed, reopened bool
	// A glob can match a new file whose name looks like an option.
	globbed, optionNamed bool
	// In a locale such as GBK, the last byte of a UTF-8 character can join the
	// backslash, bar or backquote after it.
	relocalized, joinable bool
	// concurrent is set by a pipe or a background job, in which a new link can
	// be there before a command that is written ahead of it.
	concurrent bool
	// inputReplaced is set by `exec <file`.
	inputReplaced bool
	// arrays is set once there is an array, to which export assigns as code.
	arrays bool
}

// Add implements [programs.Planner].
func (p *planner) Add(effect sdk.Effect) {
	switch effect.Kind {
	case sdk.KindRun:
		effect.Harmless = effect.Harmless || p.guessing
		if p.guessing && effect.Words[0].Unknown {
			return
		}
	case sdk.KindUnanalyzed:
		if p.guessing {
			return
		}
	default:
		p.unsettled = p.unsettled || effect.Kind == sdk.KindWrite && effect.Path != "/dev/null"
		p.access(effect)
		return
	}
	p.effects.add(effect)
}

// Arrive implements [programs.Planner].
func (p *planner) Arrive(write sdk.Effect) bool {
	if p.effects.full() || p.effects.arrivals >= maxArrivals {
		return false
	}
	p.effects.arrivals++
	p.Add(write)
	return true
}

// access adds a read or a write.
func (p *planner) access(effect sdk.Effect) {
	if p.guessing {
		effect.Possible, effect.Tree = true, false
	}
	if p.effects.full() || p.device(effect) {
		return
	}
	if !filepath.IsAbs(effect.Path) || len(effect.Path) > maxPath {
		if !effect.Possible {
			p.unanalyzed("the path %s cannot be followed", effect.Path)
		}
		return
	}
	if p.effects.add(effect) && effect.Kind == sdk.KindWrite && !effect.Possible {
		p.disk.Create(effect.Path)
		p.hazards.optionNamed = p.hazards.optionNamed || !effect.NoFollow && strings.HasPrefix(filepath.Base(effect.Path), "-")
	}
	p.throughLinks(effect)
}

// throughLinks adds what an access means once the command's own links are there.
func (p *planner) throughLinks(effect sdk.Effect) {
	if p.disk.Placements() == 0 {
		return
	}
	targets, sure := p.disk.Through(effect.Path, !effect.NoFollow)
	if !sure && !effect.Possible {
		p.unanalyzed("%s may lead through a link that the command itself puts there", effect.Path)
	}
	for _, effect.Path = range targets {
		if p.effects.add(effect) {
			p.throughLinks(effect)
		}
	}
}

// device reports whether an access is to something that is no file.
func (p *planner) device(effect sdk.Effect) bool {
	if !effect.NoFollow {
		switch effect.Path {
		case "/dev/null", "/dev/zero", "/dev/random", "/dev/urandom":
			return true
		case "/dev/stdin", "/dev/fd/0", "/dev/stdout", "/dev/fd/1", "/dev/stderr", "/dev/fd/2":
			input := effect.Path == "/dev/stdin" || effect.Path == "/dev/fd/0"
			p.hazards.reopened = true
			p.hazards.crossed = p.hazards.crossed || !effect.Possible && input != (effect.Kind == sdk.KindRead)
			return true
		}
	}
	if strings.Contains(effect.Path, "/dev/") || strings.Contains(effect.Path, "/proc/") {
		clean := path.Clean(effect.Path)
		for _, prefix := range [...]string{"/dev/fd/", "/dev/std", "/proc/self/", "/proc/thread-self/"} {
			if strings.HasPrefix(clean, prefix) || strings.HasPrefix(effect.Path, prefix) {
				p.unanalyzed("%s means something else to each process", effect.Path)
				return true
			}
		}
	}
	return false
}

// finish adds what only the whole command shows.
func (p *planner) finish() {
	if p.hazards.concurrent {
		for _, effect := range p.effects.list {
			if effect.Path != "" && p.disk.HasLinks() {
				p.throughLinks(effect)
			}
		}
	}
	if p.hazards.crossed && p.hazards.reopened {
		p.unanalyzed("a standard stream is opened again by name, and may be another file by then")
	}
	if p.hazards.globbed && p.hazards.optionNamed {
		p.unanalyzed("a glob may match a new file whose name looks like an option")
	}
	if p.hazards.relocalized && p.hazards.joinable {
		p.unanalyzed("in the locale that it sets, Bash may cut the command's characters differently")
	}
	if p.hurried() || p.effects.full() || p.disk.Exhausted() {
		p.unanalyzed("the command is too large to follow in full")
	}
}

// harmless adds a run that needs no rule.
func (p *planner) harmless(args []arg) { p.Add(programs.Run(args, true)) }
