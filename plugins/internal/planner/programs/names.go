package programs

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// MaxListed bounds the names that one command is followed with, as for a glob.
const MaxListed = 2000

// maxRuns bounds the runs that are planned one by one, each with one name.
const maxRuns = 64

// listing returns the output of a program that prints names. They are looked up only if they are used.
func (c *call) listing(nul bool, names func() ([]string, bool)) Output {
	if !c.MayList() {
		return Output{}
	}
	return Output{NUL: nul, Names: func() ([]string, bool) {
		c.UseListing()
		return names()
	}}
}

// Args returns the words that the names in an output become. It fails if they are
// not known, or if one would be taken for an option or would not stay one word:
// it holds white space or one of special. With nul, the names are taken as they
// stand between NUL bytes.
func (o Output) Args(nul bool, special string) ([]Arg, bool) {
	if o.Names == nil || o.NUL != nul {
		return nil, false
	}
	names, ok := o.Names()
	if !ok || len(names) > MaxListed {
		return nil, false
	}
	if len(names) == 0 {
		// A file may still appear, so the place of a name in the command is checked all the same.
		names = []string{"{}"}
	}
	args := make([]Arg, len(names))
	for i, name := range names {
		if strings.HasPrefix(name, "-") || !nul && !StaysOneWord(name, special) {
			return nil, false
		}
		args[i] = Known(name)
		args[i].Globbed, args[i].Listed, args[i].Optional = true, true, true
	}
	return args, true
}

// StaysOneWord reports whether a name is valid text without white space or any of special.
func StaysOneWord(name, special string) bool {
	return utf8.ValidString(name) && !strings.ContainsFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune(special, r)
	})
}

// startForEach plans a command that is run once for each name, which takes the
// place of the word placeholder in it. It reports whether that could be followed.
func (c *call) startForEach(command []Arg, placeholder string, names []Arg) bool {
	// Inside a longer word, such as the script of `sh -c`, a name could become code.
	if slices.ContainsFunc(command, func(arg Arg) bool {
		return arg.Unknown || arg.Text != placeholder && strings.Contains(arg.Text, placeholder)
	}) {
		return false
	}
	if len(names) > maxRuns {
		last := len(command) - 1
		onlyLast := slices.IndexFunc(command, func(arg Arg) bool { return arg.Is(placeholder) }) == last
		if onlyLast {
			c.startWith(command[:last], names, false)
		}
		return onlyLast
	}
	for _, name := range names {
		name.Optional = false
		filled := slices.Clone(command)
		for i, arg := range filled {
			if arg.Is(placeholder) {
				filled[i] = name
			}
		}
		c.Start(filled, c.dir)
	}
	return true
}

// startWith plans a command that gets some of names after its own words. With
// mayGetNone it is also run when there is none.
func (c *call) startWith(command, names []Arg, mayGetNone bool) {
	args := slices.Clone(command)
	for _, name := range names {
		name.Optional = mayGetNone
		args = append(args, name)
	}
	c.Start(args, c.dir)
}

// collectListed keeps the read of a listed name for [call.addListed], and reports whether it did.
func (c *call) collectListed(arg Arg, effect sdk.Effect) bool {
	if !arg.Listed || effect.Kind != sdk.KindRead || effect.Tree || effect.Possible || effect.NoFollow || strings.Contains(effect.Path, "..") {
		return false
	}
	rel, below := fspath.Rel(effect.Path, c.dir)
	if !below || rel == "." || c.listed.Files != nil && c.listed.Path != c.dir {
		return false
	}
	c.listed.Path = c.dir
	c.listed.Files = append(c.listed.Files, filepath.ToSlash(rel))
	return true
}

// addListed adds the reads of listed names as one search. A search that meets a
// protected file asks, where a command that names the file is denied.
func (c *call) addListed() {
	if c.listed.Files != nil {
		c.readListed(c.listed.Path, slices.Compact(c.listed.Files), true)
	}
}
