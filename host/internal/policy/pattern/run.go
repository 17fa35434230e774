package pattern

import (
	"errors"
	"fmt"
	"math/bits"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/sdk"
)

// maxWords lets a set of positions in a pattern fit into the bits of a uint64.
const maxWords = 62

// Run matches the words of a command.
type Run struct {
	words []Word
	// stars has a bit for each position that holds a lone star.
	stars uint64
	// program is words[0] as restricting rules see it: folded, without its folder.
	program Word
}

// Answer says whether a pattern matches words of which some may be unknown.
type Answer int

// The answers, from the weakest to the strongest.
const (
	No Answer = iota
	// Maybe says that it depends on the unknown words.
	Maybe
	Yes
)

// Mode says how loosely a pattern matches.
type Mode int

// The modes, from the narrowest to the widest.
const (
	// AsWritten takes the program as it is written: a bare name matches only a bare name.
	AsWritten Mode = iota
	// ByName takes the program in any folder.
	ByName
	// PastOptions also lets options stand between the program and its subcommand.
	PastOptions
)

// ParseRun reads a pattern of words. Quoted text is taken literally. A ~ that
// starts a word also matches home, which the shell puts in its place.
func ParseRun(source, home string) (*Run, error) {
	if err := checkSource(source); err != nil {
		return nil, err
	}
	globs, err := splitWords(source, home)
	if err != nil {
		return nil, err
	}
	globs = slices.CompactFunc(globs, func(a, b string) bool { return a == "*" && b == "*" })
	if len(globs) > maxWords {
		return nil, fmt.Errorf("it has more than %d words", maxWords)
	}
	r := &Run{words: make([]Word, len(globs))}
	for i, glob := range globs {
		if glob == "*" {
			r.stars |= 1 << i
			continue
		}
		r.words[i], err = parseWord(glob)
		if err != nil {
			return nil, err
		}
	}
	for _, a := range r.words[0] {
		r.program = append(r.program, programOf(a))
	}
	return r, nil
}

// programOf drops the folder from a program's pattern, unless what is left is a
// glob: ./scripts/* is not meant for every program.
func programOf(a alternative) alternative {
	if a.glob == "" {
		return alternative{prefix: ProgramName(a.prefix)}
	}
	glob := Fold(a.glob)
	if name, whole := literalPrefix(path.Base(glob)); whole && !strings.Contains(glob, "[") {
		return alternative{prefix: ProgramName(name)}
	}
	if a.hasSlash() {
		glob = "*/" + strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "~/"), "/")
	}
	return newAlternative(glob)
}

// ProgramName returns a program's base name as restricting rules compare it.
func ProgramName(program string) string {
	program = Fold(norm.NFC.String(program))
	if runtime.GOOS == "windows" {
		program = strings.ReplaceAll(program, `\`, "/")
		if ext := path.Ext(program); ext == ".exe" || ext == ".com" || ext == ".bat" || ext == ".cmd" {
			program = strings.TrimSuffix(program, ext)
		}
	}
	return program[strings.LastIndexByte(program, '/')+1:]
}

// splitWords returns a glob for each word.
func splitWords(source, home string) ([]string, error) {
	var words []string
	var word strings.Builder
	open := false
	for i := 0; i <= len(source); i++ {
		if i == len(source) || strings.IndexByte(" \t\r\n", source[i]) >= 0 {
			if open {
				words = append(words, word.String())
			}
			word.Reset()
			open = false
			continue
		}
		open = true
		c := source[i]
		switch {
		case c == '\'' || c == '"':
			quoted, _, closed := strings.Cut(source[i+1:], string(c))
			if !closed {
				return nil, fmt.Errorf("its %c is not closed", c)
			}
			word.WriteString(Escape(quoted))
			i += len(quoted) + 1
		case c == '\\' && i+1 == len(source):
			return nil, errors.New("it ends in a backslash")
		case c == '\\':
			i++
			word.WriteString(Escape(source[i : i+1]))
		case c == '[' && word.Len() == 0 && (i+1 == len(source) || source[i+1] == ' '):
			word.WriteString(`\[`) // the program of that name
		case c == '~' && word.Len() == 0 && home != "" && (i+1 == len(source) || source[i+1] == ' ' || source[i+1] == '/'):
			word.WriteString("{~," + Escape(home) + "}")
		default:
			word.WriteByte(c)
		}
	}
	return words, nil
}

// Quote returns the part of a run pattern that matches only the given word.
func Quote(word string) string {
	switch {
	case word != "" && !strings.ContainsAny(word, " \t\r\n'\"*?[]{}\\;&|<>"):
		return word
	case !strings.Contains(word, "'"):
		return "'" + word + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Programs returns the [ProgramName] of each program that r can match, or nil
// if a glob leaves that open.
func (r *Run) Programs() []string {
	var names []string
	for _, a := range r.program {
		if a.glob != "" {
			return nil
		}
		if !slices.Contains(names, a.prefix) {
			names = append(names, a.prefix)
		}
	}
	return names
}

// NamedWords counts the words of r that are not a lone star.
func (r *Run) NamedWords() int { return len(r.words) - bits.OnesCount64(r.stars) }

// Match compares r with a command. An unknown word certainly matches only a lone star.
func (r *Run) Match(words []sdk.Word, mode Mode) Answer {
	answer := r.match(words, mode)
	if len(words) > 0 && words[0].Unknown && !words[0].Single {
		// It may expand to no word, which would make a later word the program.
		return max(answer, Maybe)
	}
	return answer
}

func (r *Run) match(words []sdk.Word, mode Mode) Answer {
	// This simulates an NFA whose states are the positions in the pattern. sure has
	// a bit for each position that the words so far lead to, and maybe also for
	// those that they lead to if the unknown words turn out to fit.
	end := uint64(1) << len(r.words)
	lastStar := r.stars & (end >> 1)
	sure := r.skipStars(1)
	maybe := sure
	var options leadingOptions
	for i, word := range words {
		if i == 1 && mode == PastOptions && sure&2 != 0 && r.hasSubcommand() {
			options.open = true
		}
		switch {
		case !word.Unknown:
			matching := r.matching(maybe, word.Text, i == 0, mode)
			sure, maybe = r.step(sure, matching), r.step(maybe, matching)
		case word.Single:
			sure, maybe = r.step(sure, 0), r.step(maybe, r.compatible(maybe, word.Prefix, i == 0))
		default:
			// Any number of words can lead to every later position. x|-x sets all bits from the lowest up.
			sure, maybe = r.step(sure, 0), (maybe|-maybe)&(end<<1-1)
		}
		if options.open && options.take(word) {
			// The subcommand, at position 1, may still follow.
			sure, maybe = sure|2, maybe|2
		}
		if sure&lastStar != 0 {
			return Yes
		}
		if maybe == 0 {
			return No
		}
	}
	switch {
	case sure&end != 0:
		return Yes
	case maybe&end != 0:
		return Maybe
	}
	return No
}

// skipStars adds the position after each star, since a star may match no word.
func (r *Run) skipStars(at uint64) uint64 { return at | (at&r.stars)<<1 }

// step moves a set of positions past one word, which the given positions match.
func (r *Run) step(at, matching uint64) uint64 { return r.skipStars(at&r.stars | (at&matching)<<1) }

// filter returns the positions of at that hold a word which passes the test.
func (r *Run) filter(at uint64, test func(position int) bool) (passed uint64) {
	for at &= ^r.stars & (1<<len(r.words) - 1); at != 0; at &= at - 1 {
		if position := bits.TrailingZeros64(at); test(position) {
			passed |= 1 << position
		}
	}
	return passed
}

func (r *Run) matching(at uint64, text string, isProgram bool, mode Mode) uint64 {
	return r.filter(at, func(position int) bool {
		switch {
		case !isProgram:
			return r.words[position].Match(text)
		case mode == AsWritten:
			return matchWritten(r.words[position], text)
		case position > 0:
			return r.words[position].Match(ProgramName(text))
		}
		return slices.ContainsFunc(r.program, func(a alternative) bool {
			if a.hasSlash() {
				return a.match("/" + path.Clean(Fold(norm.NFC.String(text))))
			}
			return a.match(ProgramName(text))
		})
	})
}

// matchWritten keeps a glob from reaching a program in a folder that it does not name.
func matchWritten(w Word, program string) bool {
	program = norm.NFC.String(program)
	inFolder := strings.ContainsAny(program, `/\`)
	return slices.ContainsFunc(w, func(a alternative) bool {
		if a.glob != "" && inFolder && (!a.hasSlash() || strings.Contains(strings.TrimPrefix(program, a.prefix), "..") ||
			strings.Count(program, "..") > strings.Count(a.prefix, "..")) {
			return false
		}
		return a.match(program)
	})
}

// compatible returns the positions of at whose word could match one that starts with prefix.
func (r *Run) compatible(at uint64, prefix string, isProgram bool) uint64 {
	// A program's prefix may be a folder, which says nothing of its name.
	return r.filter(at, func(position int) bool { return isProgram || r.words[position].couldStartWith(prefix) })
}

func (r *Run) hasSubcommand() bool {
	return len(r.words) > 1 && r.stars&3 == 0 && !slices.ContainsFunc(r.words[1], func(a alternative) bool { return isOption(a.prefix) })
}

func isOption(text string) bool { return len(text) > 0 && (text[0] == '-' || text[0] == '+') }

// leadingOptions follows the words after a program for as long as all of them
// could be its options and their values.
type leadingOptions struct{ open, wantsValue bool }

// take reads the next word, and reports whether it still belongs to the leading options.
func (o *leadingOptions) take(word sdk.Word) bool {
	text := word.Text
	if word.Unknown {
		text = word.Prefix
	}
	if isOption(text) {
		o.wantsValue = text != "--" && !strings.Contains(text, "=")
	} else {
		o.open, o.wantsValue = o.wantsValue, false
	}
	return o.open
}

// Covers reports whether r, matched by name, certainly matches every command that other does.
func (r *Run) Covers(other *Run) bool {
	at := r.skipStars(1)
	for i, word := range other.words {
		at = r.step(at, r.filter(at, func(position int) bool {
			if i == 0 && position == 0 {
				return word != nil && r.program.Covers(other.program)
			}
			return word != nil && r.words[position].Covers(word)
		}))
	}
	return at&(1<<len(r.words)) != 0
}
