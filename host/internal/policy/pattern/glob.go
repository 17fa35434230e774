// Package pattern parses and matches the patterns of policy rules: commands,
// paths and tool names. It never looks at the disk.
package pattern

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

const (
	maxLength       = 4096
	maxAlternatives = 256
	special         = `*?[]{},\`
)

// ignoreCase says that this system's usual file systems ignore case, so that
// deny and ask rules have to as well.
var ignoreCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"

// Fold returns a name as deny and ask rules compare it.
func Fold(name string) string {
	if ignoreCase {
		// By way of upper case, so that letters such as the long s fold too.
		return strings.ToLower(strings.ToUpper(name))
	}
	return name
}

// Escape returns the glob that matches only text.
func Escape(text string) string {
	if !strings.ContainsAny(text, special) {
		return text
	}
	var b strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// literalPrefix returns the text that a glob starts with, and whether that is all of it.
func literalPrefix(glob string) (prefix string, whole bool) {
	if !strings.ContainsAny(glob, `*?[\`) {
		return glob, true
	}
	var b strings.Builder
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '*', '?', '[':
			return b.String(), false
		case '\\':
			i = min(i+1, len(glob)-1)
		}
		b.WriteByte(glob[i])
	}
	return b.String(), true
}

func checkSource(source string) error {
	switch {
	case strings.TrimSpace(source) == "":
		return errors.New("it is empty")
	case len(source) > maxLength:
		return fmt.Errorf("it is longer than %d bytes", maxLength)
	case strings.ContainsRune(source, 0):
		return errors.New("it holds a NUL character")
	}
	return nil
}

// expand spells out each {a,b} of a glob, so that every alternative can be
// indexed by its literal parts. Braces with no comma between them are text.
func expand(glob string) ([]string, error) {
	var done []string
	for pending := []string{norm.NFC.String(glob)}; len(pending) > 0; {
		if len(done)+len(pending) > maxAlternatives {
			return nil, fmt.Errorf("its braces stand for more than %d alternatives", maxAlternatives)
		}
		next := pending[0]
		pending = pending[1:]
		cuts := firstGroup(next)
		if cuts == nil {
			if strings.ContainsAny(next, `[{}\`) && !doublestar.ValidatePattern(next) {
				return nil, errors.New(`it has an unclosed bracket or brace, or ends in a backslash; write \\[ for the character itself`)
			}
			done = append(done, next)
			continue
		}
		before, after := next[:cuts[0]], next[cuts[len(cuts)-1]+1:]
		if len(cuts) == 2 {
			pending = append(pending, before+`\{`+next[cuts[0]+1:cuts[1]]+`\}`+after)
			continue
		}
		for i := range len(cuts) - 1 {
			pending = append(pending, before+next[cuts[i]+1:cuts[i+1]]+after)
		}
	}
	return done, nil
}

// firstGroup returns where the first pair of braces opens, has its commas and closes.
func firstGroup(glob string) []int {
	var cuts []int
	depth, inClass := 0, false
	for i := 0; i < len(glob); i++ {
		c := glob[i]
		switch {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			depth++
			if depth == 1 {
				cuts = append(cuts, i)
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			depth--
			if depth == 0 {
				return append(cuts, i)
			}
		}
	}
	return nil
}

// Alternatives returns each text that the braces of a glob stand for.
func Alternatives(glob string) ([]string, error) { return expand(glob) }
