package prompt

import (
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// Heading marks a line as a heading.
func (s Style) Heading(text string) string { return s.paint(bold, text) }

// Warning marks text that must not be missed.
func (s Style) Warning(text string) string {
	if text == "" {
		return ""
	}
	return s.paint(yellow, text)
}

// Change gives text the color of a kind of change.
func (s Style) Change(kind sdk.ChangeKind, text string) string {
	colors := map[sdk.ChangeKind]string{sdk.ChangeCreated: green, sdk.ChangeDeleted: red, sdk.ChangeUnknown: yellow}
	return s.paint(colors[kind], text)
}

// Diff returns a diff in git's format and colors, with control characters made
// visible, but for a CR at the end of a line.
func (s Style) Diff(diff string) string {
	if s.ExactDiffs {
		return diff
	}
	var out strings.Builder
	inHunk := false
	for line := range strings.Lines(diff) {
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		color := ""
		switch {
		case strings.HasPrefix(text, "@@"):
			color, inHunk = cyan, true
		case strings.HasPrefix(text, "diff "), !inHunk:
			color, inHunk = bold, false
		case strings.HasPrefix(text, "+"):
			color = green
		case strings.HasPrefix(text, "-"):
			color = red
		}
		out.WriteString(s.paint(color, plaintext.Text(text)) + line[len(text):])
	}
	return out.String()
}
