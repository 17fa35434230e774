package secret

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// longestNumber is the most digits that an ordinary number has.
const longestNumber = 9

// isOrdinary reports whether a value could turn up in text by chance. Masking
// such a value would garble unrelated text, and so give it away.
func isOrdinary(value string) bool {
	const longestWord = 13
	switch {
	case len(value) < minGuessedLength:
		return true
	case isNumber(value):
		return len(value) <= longestNumber
	}
	return len(value) <= longestWord && isWord(value)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// isWord reports whether value looks like a word or two: letters in an
// ordinary case, of which no five in a row are consonants.
func isWord(value string) bool {
	lower := strings.ToLower(value)
	if value[1:] != lower[1:] && value != strings.ToUpper(value) {
		return false
	}
	consonants := 0
	for _, c := range lower {
		switch {
		case strings.ContainsRune("aeiouy-_ ", c):
			consonants = 0
		case c < 'a' || c > 'z' || consonants == 4:
			return false
		default:
			consonants++
		}
	}
	return true
}

// looksGenerated tells a value such as a token or a UUID from one that a person
// made of words and small numbers, such as "ap-southeast-2".
func looksGenerated(value string) bool {
	const longestPiece, mostSwitches = 19, 2
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	switches := 0
	for piece := range strings.FieldsFuncSeq(value, isSeparator) {
		if len(piece) > longestPiece || isNumber(piece) && len(piece) > longestNumber {
			return true
		}
		switches += countSwitches(piece)
	}
	return switches > mostSwitches
}

// countSwitches counts the steps between letters and digits, and from lower to upper case.
func countSwitches(piece string) (switches int) {
	var last rune
	for i, r := range piece {
		if i > 0 && (unicode.IsDigit(last) != unicode.IsDigit(r) || unicode.IsLower(last) && unicode.IsUpper(r)) {
			switches++
		}
		last = r
	}
	return switches
}

// These are compiled on first use, since most processes never need them.
var (
	// placeholder is narrow, since a real password may start with a dollar sign too.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		const (
			variable = `\$\{\w+(:?\?[^}]*)?\}|\$[A-Z][A-Z0-9]*_\w+|\$(HOME|PWD|[A-Z]*(TOKEN|PASSWORD|SECRET))`
			command  = `\$\([a-z./][\w./-]*( .*)?\)`
			template = `\$?\{\{[^{}]*\}\}|<[A-Za-z _-]+>`
		)
		return regexp.MustCompile(`^((` + variable + `)(/.*)?|` + command + `|` + template + `)$`)
	})
	withDefault = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\w+:?[-=]([^{}]*)\}`) })
)

// isPlaceholder reports whether a value only says where the real one comes from,
// as ${DB_PASSWORD}, $HOME/key, $(pass show db) and <your key> do.
func isPlaceholder(value string) bool {
	return strings.IndexAny(value, "${<") == 0 && placeholder().MatchString(value)
}

// withDefaults replaces each ${NAME:-default} by its default.
func withDefaults(value string) string {
	if !strings.Contains(value, "${") {
		return value
	}
	return withDefault().ReplaceAllString(value, "$1")
}
