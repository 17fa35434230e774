package pattern

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Word matches one word of a command, or a tool's name. Unlike in a path, its
// wildcards match a slash too.
type Word []alternative

type alternative struct {
	// prefix is what a match starts with, and all of it when glob is empty.
	prefix string
	glob   string
}

// ParseWord reads a glob for one word.
func ParseWord(source string) (Word, error) {
	if err := checkSource(source); err != nil {
		return nil, err
	}
	return parseWord(source)
}

func parseWord(source string) (Word, error) {
	globs, err := expand(source)
	word := make(Word, len(globs))
	for i, glob := range globs {
		word[i] = newAlternative(glob)
	}
	return word, err
}

func newAlternative(glob string) alternative {
	prefix, whole := literalPrefix(glob)
	if whole {
		glob = ""
	}
	return alternative{prefix, glob}
}

// Match reports whether text is one of the words that w stands for.
func (w Word) Match(text string) bool {
	text = norm.NFC.String(text)
	return slices.ContainsFunc(w, func(a alternative) bool { return a.match(text) })
}

func (a alternative) match(text string) bool {
	if a.glob == "" {
		return text == a.prefix
	}
	return strings.HasPrefix(text, a.prefix) && doublestar.MatchUnvalidated(hideSlashes(a.glob), hideSlashes(text))
}

func (a alternative) hasSlash() bool {
	return strings.Contains(a.prefix, "/") || strings.Contains(a.glob, "/")
}

// hideSlashes keeps doublestar from seeing folders in a word, which holds no NUL.
func hideSlashes(text string) string { return strings.ReplaceAll(text, "/", "\x00") }

// couldStartWith reports whether w matches any word that starts with prefix.
func (w Word) couldStartWith(prefix string) bool {
	prefix = norm.NFC.String(prefix)
	return slices.ContainsFunc(w, func(a alternative) bool {
		if strings.HasPrefix(a.prefix, prefix) {
			return true
		}
		for i := range a.glob + " " {
			head := a.glob[:i]
			if head != "" && doublestar.ValidatePattern(head) && (alternative{a.prefix, head}).match(prefix) {
				return true
			}
		}
		return false
	})
}

// Covers reports whether w certainly matches all that other does.
func (w Word) Covers(other Word) bool {
	return !slices.ContainsFunc(other, func(b alternative) bool {
		return !slices.ContainsFunc(w, func(a alternative) bool { return a.covers(b) })
	})
}

func (a alternative) covers(b alternative) bool {
	if b.glob == "" {
		return a.match(b.prefix)
	}
	return a == b || a.glob == Escape(a.prefix)+"*" && strings.HasPrefix(b.prefix, a.prefix)
}
