// Package patch parses unified diffs, git's diffs and the "*** Begin Patch" form,
// and applies their hunks to text.
//
// Diff libraries do not serve here, because they rely on the counts in a hunk's
// header, which models often get wrong.
package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// File is the change of one file.
type File struct {
	// Old is empty for a file that is added, and New for one that is deleted. If
	// both are set and differ, the file is moved or copied.
	Old, New string
	Copy     bool
	// Executable is nil unless the patch gives the file's new mode.
	Executable *bool
	Hunks      []Hunk
}

// Hunk is a run of changed lines, with their context.
type Hunk struct {
	Lines []Line
	// Before is the number of the file's lines that come before the hunk, going by
	// its header, or -1 if the header does not say.
	Before int
	// Anchors are lines that come before the hunk, such as a function's first.
	Anchors []string
	// AtEnd says that the hunk reaches the end of the file.
	AtEnd bool
}

// Line is one line of a hunk.
type Line struct {
	// Op is ' ' for context, '-' or '+'.
	Op byte
	// Text has no line feed, but keeps a carriage return before it.
	Text string
	// NoNewline says that the line ends the file without a line end.
	NoNewline bool
}

// Parse returns the changes in a patch, in order. Text before the patch, such as
// a commit message or a Markdown fence, is skipped.
func Parse(text string) ([]File, error) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	lines := strings.Split(strings.TrimSuffix(strings.TrimPrefix(text, "\uFEFF"), "\n"), "\n")
	start := slices.IndexFunc(lines, func(line string) bool {
		return hasAnyPrefix(line, "diff --git ", "--- ", beginPatch, addFile, updateFile, deleteFile)
	})
	if start < 0 {
		return nil, errors.New(`it names no file; start each file with "--- a/PATH" and "+++ b/PATH"`)
	}
	// A CR after a header shows that the patch itself was saved with CRLF.
	if strings.HasSuffix(lines[start], "\r") {
		for i, line := range lines {
			lines[i] = strings.TrimSuffix(line, "\r")
		}
	}
	p := &parser{lines: lines, endsWithNewline: strings.HasSuffix(text, "\n")}
	parse := p.unified
	if strings.HasPrefix(lines[start], "***") {
		p.next, parse = start, p.envelope
	}
	files, err := parse()
	if err == nil && len(files) == 0 {
		err = errors.New(`it changes no file; follow "--- a/PATH" with "+++ b/PATH" and hunks that start with "@@"`)
	}
	return files, err
}

// parser is a place in the lines of a patch.
type parser struct {
	lines           []string
	next            int
	endsWithNewline bool
}

func (p *parser) done() bool { return p.next >= len(p.lines) }

// peek returns the line that is so far from the next one, or "" past the end.
func (p *parser) peek(ahead int) string {
	if p.next+ahead >= len(p.lines) {
		return ""
	}
	return p.lines[p.next+ahead]
}

// errorf returns an error about the next line.
func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", min(p.next+1, len(p.lines)), fmt.Sprintf(format, args...))
}

func (p *parser) strayLine() error {
	return p.errorf(`it is neither a header nor part of a hunk; after "@@", start each line with a space, "-" or "+"`)
}

func hasAnyPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}
