package ripgrep

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable quotes a name that would otherwise be misread, as two lines or as
// other bytes than it has.
func printable(name string) string {
	if !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

// withNotes completes the readable form of a result. The notes come first, since
// a client may cut the end.
func withNotes(body, ifEmpty, note string, warnings []string) string {
	var text strings.Builder
	if note != "" {
		text.WriteString("[" + note + "]\n")
	}
	for _, warning := range warnings {
		text.WriteString("[Warning: " + warning + "]\n")
	}
	return text.String() + cmp.Or(strings.TrimSuffix(body, "\n"), ifEmpty)
}
