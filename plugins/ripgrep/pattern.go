package ripgrep

import (
	"regexp"
	"strings"

	"github.com/errand/errand/sdk"
)

// maxPatternBytes leaves room in the shortest command line, which is Windows'.
const maxPatternBytes = 24 << 10

// setPattern tells the query what to look for.
func (q *query) setPattern(in *searchInput) error {
	pattern := in.Pattern
	switch {
	case pattern == "":
		return sdk.Errorf(sdk.CodeInvalidArgument, "pattern is empty; give the text to look for, or ^ for every line")
	case strings.ContainsRune(pattern, 0):
		return sdk.Errorf(sdk.CodeInvalidArgument, "pattern holds a NUL character, but only text files are searched; leave it out")
	case in.Literal:
		pattern = regexp.QuoteMeta(pattern)
	}

	if in.IgnoreCase {
		q.args = append(q.args, "--ignore-case")
	}
	// A pattern that names CR deals with line ends itself, and --crlf would refuse it.
	namesCR := strings.ContainsRune(pattern, '\r')
	for _, escape := range []string{`\r`, `\x0d`, `\x0D`, `\x{d}`, `\x{D}`} {
		namesCR = namesCR || strings.Contains(strings.ReplaceAll(pattern, `\\`, ""), escape)
	}
	if !namesCR && !in.Literal && strings.Contains(pattern, "$") {
		q.exactArgs = append(q.exactArgs, "--crlf")
	}
	if in.Multiline {
		q.args = append(q.args, "--multiline")
		if !namesCR {
			pattern = acceptCRLF(pattern)
		}
	}
	if len(pattern) > maxPatternBytes {
		return sdk.Errorf(sdk.CodeTooLarge, "pattern comes to more than %d KiB; search for a part of it", maxPatternBytes>>10)
	}
	// As --regexp=PATTERN, it would lose a leading = in rg 13.
	q.exactArgs = append(q.exactArgs, "-e", pattern)
	q.widened = widen(pattern)
	return nil
}

// acceptCRLF makes each line feed in a regular expression match CRLF too.
func acceptCRLF(pattern string) string {
	verbose := strings.Contains(pattern, "(?x") // where a raw line feed is only layout
	pieces := tokens(pattern)
	for i, piece := range pieces {
		if piece == `\n` || piece == "\n" && !verbose {
			pieces[i] = `(?:\r?\n)`
		}
	}
	return strings.Join(pieces, "")
}
