package ripgrep

import (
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

// withNotes completes the readable form of a result.
func withNotes(body, ifEmpty string, truncated bool, warnings []string) string {
	if body == "" {
		body = ifEmpty + "\n"
	}
	if truncated {
		body += "[Truncated: there may be more. Narrow the search, or raise limit.]\n"
	}
	for _, warning := range warnings {
		body += "[Warning: " + warning + "]\n"
	}
	return strings.TrimSuffix(body, "\n")
}
