package ripgrep

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// widened is a pattern that matches all that the caller's does, and also what that
// would match in a Windows-1252 file, or in one whose lines end with CR. So one pass
// of rg finds every file that may match. The flags say which hits may be false.
type widened struct {
	pattern string
	// nonASCII is set if a hit in a line beyond ASCII may be false.
	nonASCII bool
	// lineEnds is set if a hit in a line with a CR may be false.
	lineEnds bool
	// loose is set if any hit may be false.
	loose bool
}

var (
	// token is one piece of a regular expression, other than a class in brackets.
	token = regexp.MustCompile(`^(?s:\\[pPxuUb]\{[^}]*\}|\\x..|\\u....|\\U........|\\[pP].|\\?.)`)
	// beyondASCII finds what lets a token or a class match a character beyond ASCII.
	beyondASCII = regexp.MustCompile(`^\.$|^\[\^|\\[wWSDpPuU]|\\x[{89a-fA-F]|[^[:ascii:]]`)
	nonASCII    = regexp.MustCompile(`[^[:ascii:]]`)
)

// tokens splits a regular expression. A class in brackets is one token.
func tokens(pattern string) []string {
	var all []string
	for pattern != "" {
		size, classes := 0, 0
		for size == 0 || classes > 0 && size < len(pattern) {
			next := token.FindString(pattern[size:])
			size += len(next)
			if next == "]" && classes > 0 {
				classes--
			} else if next == "[" {
				classes++
				// A ] that comes first is a member of the class.
				rest := strings.TrimPrefix(strings.TrimPrefix(pattern[size:], "^"), "]")
				size = len(pattern) - len(rest)
			}
		}
		all, pattern = append(all, pattern[:size]), pattern[size:]
	}
	return all
}

func widen(pattern string) widened {
	var w widened
	var out strings.Builder
	hasLetters := nonASCII.MatchString(pattern)
	for _, t := range tokens(pattern) {
		char, _ := utf8.DecodeRuneInString(t)
		switch {
		case t == "^" || t == "$" || t == `\n`:
			t, w.lineEnds = `(?:`+t+`|\r)`, true
		case t == `\b` && hasLetters:
			// To rg, a letter of Windows-1252 is no part of a word.
			t, w.loose = `(?:)`, true
		case t == `\b`:
			w.nonASCII = true
		case char >= utf8.RuneSelf:
			if bytes := windows1252Bytes(char); bytes != "" {
				t, w.nonASCII = `(?:`+t+`|(?-u:[`+bytes+`]))`, true
			}
		case beyondASCII.MatchString(t):
			t, w.nonASCII = `(?:`+t+`|(?-u:[\x80-\xFF]))`, true
		}
		out.WriteString(t)
	}
	w.pattern = out.String()
	return w
}

// windows1252Bytes returns the escaped bytes of a character in each of its cases.
func windows1252Bytes(char rune) string {
	var escaped string
	for _, r := range []rune{char, unicode.ToLower(char), unicode.ToUpper(char)} {
		if b, ok := charmap.Windows1252.EncodeRune(r); ok && b >= utf8.RuneSelf {
			escaped += fmt.Sprintf(`\x%02X`, b)
		}
	}
	return escaped
}
