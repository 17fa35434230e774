package lint

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// maxCandidates is how many patterns under one word are compared with another
// pattern. It keeps linting linear when thousands have no word to tell them apart.
const maxCandidates = 256

// index finds the patterns that cover a given one, without comparing it with all
// of them. Each is filed under one of its literal words, which any pattern that
// it covers must have too, or under "" if it has none.
type index map[indexKey][]indexEntry

type indexKey struct {
	kind policy.Kind
	word string
}

type indexEntry struct {
	rule    *policy.Definition
	pattern policy.Pattern
}

func newIndex(r *policy.Definition, patterns []policy.Pattern) index {
	x := index{}
	for _, p := range patterns {
		x.add(r, p)
	}
	return x
}

// add files p under the word that has the fewest patterns so far.
func (x index) add(r *policy.Definition, p policy.Pattern) {
	best := indexKey{p.Kind, ""}
	for _, word := range literalWords(p) {
		key := indexKey{p.Kind, word}
		if best.word == "" || len(x[key]) < len(x[best]) {
			best = key
		}
	}
	x[best] = append(x[best], indexEntry{r, p})
}

// covering yields the rules with a pattern that certainly matches all that p
// does. floats says whether p, if it starts with **/, matches outside the workspace.
func (x index) covering(p policy.Pattern, floats bool) iter.Seq[*policy.Definition] {
	return func(yield func(*policy.Definition) bool) {
		for _, word := range append(literalWords(p), "") {
			entries := x[indexKey{p.Kind, word}]
			for _, entry := range entries[:min(len(entries), maxCandidates)] {
				if covers(entry.pattern, p, floats) && !yield(entry.rule) {
					return
				}
			}
		}
	}
}

func (x index) covers(p policy.Pattern, floats bool) bool {
	for range x.covering(p, floats) {
		return true
	}
	return false
}

func covers(wide, narrow policy.Pattern, floats bool) bool {
	switch narrow.Kind {
	case policy.KindRun:
		return wide.Run.Covers(narrow.Run)
	case policy.KindConnect:
		return wide.Host.Covers(narrow.Host)
	case policy.KindTool:
		return wide.Tool.Covers(narrow.Tool)
	case policy.KindRead, policy.KindWrite:
		for _, alternative := range narrow.Paths {
			if !slices.ContainsFunc(wide.Paths, func(p pattern.Path) bool { return p.Covers(alternative, floats) }) {
				return false
			}
		}
		return true
	}
	return false
}

var braces = regexp.MustCompile(`\{.*\}`)

// literalWords returns the words of a command, or the names in a path or a host, that have no special character.
func literalWords(p policy.Pattern) []string {
	if p.Kind == policy.KindConnect {
		name, _, _ := strings.Cut(strings.ToLower(p.Text), ":")
		return strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '*' })
	}
	text := braces.ReplaceAllString(pattern.Fold(p.Text), "*")
	parts := strings.Split(text, "/")
	if p.Kind == policy.KindRun {
		parts = strings.Fields(text)
	}
	var words []string
	for _, part := range parts {
		// A program matches in any folder, so only its name counts.
		word := path.Base(part)
		if word != "." && word != ".." && !strings.ContainsAny(word, `*?[]\'"~`) {
			words = append(words, word)
		}
	}
	return words
}
