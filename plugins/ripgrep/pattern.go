package ripgrep

import (
	"regexp"
	"strings"

	"github.com/errand/errand/sdk"
)

// maxPatternBytes leaves room in the shortest command line, which is Windows'.
const maxPatternBytes = 24 << 10

// patternArgs returns the arguments that tell rg what to look for.
func patternArgs(in *searchInput) ([]string, error) {
	pattern := in.Pattern
	switch {
	case pattern == "":
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "pattern is empty; give the text to look for, or ^ for every line")
	case strings.ContainsRune(pattern, 0):
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "pattern holds a NUL character, but only text files are searched; leave it out")
	case in.Literal:
		pattern = regexp.QuoteMeta(pattern)
	}

	var args []string
	if in.IgnoreCase {
		args = append(args, "--ignore-case")
	}
	// A pattern that names CR deals with line ends itself, and --crlf would refuse it.
	namesCR := strings.ContainsRune(pattern, '\r')
	for _, escape := range []string{`\r`, `\x0d`, `\x0D`, `\x{d}`, `\x{D}`} {
		namesCR = namesCR || strings.Contains(strings.ReplaceAll(pattern, `\\`, ""), escape)
	}
	if !namesCR && !in.Literal && strings.Contains(pattern, "$") {
		args = append(args, "--crlf")
	}
	if in.Multiline {
		args = append(args, "--multiline")
		if !namesCR {
			pattern = acceptCRLF(pattern)
		}
	}
	if len(pattern) > maxPatternBytes {
		return nil, sdk.Errorf(sdk.CodeTooLarge, "pattern comes to more than %d KiB; search for a part of it", maxPatternBytes>>10)
	}
	// As --regexp=PATTERN, it would lose a leading = in rg 13.
	return append(args, "-e", pattern), nil
}

// The arguments with which rg lists the files that may need transcoding.
var (
	withLoneCR   = []string{"-e", `\r[^\n]`}
	notPlainText = []string{"--text", "-e", `(?-u)[\x00\x80-\xFF]|\r[^\n]`}
)

// What a caller's pattern may hold that depends on how a file is decoded.
var (
	nonASCIIText = regexp.MustCompile(`[^[:ascii:]]|\\[xuUpP]`)
	// An escaped anchor is none, nor is the ^ of a negated class.
	anchor   = regexp.MustCompile(`(^|[^\\\[]|\\\\)[$^]`)
	wildcard = regexp.MustCompile(`(^|[^\\]|\\\\)(\.|\[\^|\\[wWSD])`)
)

// candidateArgs returns the arguments that list files to transcode: before the
// search, and if it finds nothing. Either may be nil. Listing costs another pass
// over the files, which would double the time of an ordinary search.
func candidateArgs(in *searchInput) (before, ifNoMatch []string) {
	if nonASCIIText.MatchString(in.Pattern) {
		return notPlainText, nil
	}
	if in.Multiline || !in.Literal && anchor.MatchString(in.Pattern) {
		before = withLoneCR
	}
	if !in.Literal && wildcard.MatchString(in.Pattern) {
		ifNoMatch = notPlainText
	}
	return before, ifNoMatch
}

// acceptCRLF makes each line feed in a regular expression match CRLF too.
func acceptCRLF(pattern string) string {
	const lineEnd = `(?:\r?\n)`
	verbose := strings.Contains(pattern, "(?x") // where a raw line feed is only layout
	var b strings.Builder
	classes := 0
	for len(pattern) > 0 {
		token := pattern[:1]
		switch {
		case token == `\` && len(pattern) > 1:
			token = pattern[:2]
		case token == "[":
			classes++
			// A ] that comes first is a member of the class.
			for _, opening := range []string{"[]", "[^]"} {
				if strings.HasPrefix(pattern, opening) {
					token = opening
				}
			}
		case token == "]" && classes > 0:
			classes--
		}
		pattern = pattern[len(token):]
		if classes == 0 && (token == `\n` || token == "\n" && !verbose) {
			token = lineEnd
		}
		b.WriteString(token)
	}
	return b.String()
}
