package patch

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var hunkRanges = regexp.MustCompile(`^@@+ *-(\d{1,9})(?:,(\d{1,9}))? +\+\d{1,9}(?:,(\d{1,9}))?`)

// counts are the numbers of old and new lines that a hunk's header has yet to
// see. They may be wrong, so they only settle what a doubtful line is.
type counts struct{ old, new int }

// hunk reads a hunk, whose header may be missing. inGitDiff says that the next
// file would start with "diff --git".
func (p *parser) hunk(inGitDiff bool) (Hunk, error) {
	h, left := p.hunkHeader()
	claimsOldLines := left.old > 0
	spareBlanks := 0
	for ; !p.done() && !p.atHunkEnd(left, inGitDiff); p.next++ {
		line := p.peek(0)
		if strings.HasPrefix(line, `\ `) {
			if len(h.Lines) == 0 {
				return h, p.strayLine()
			}
			h.Lines[len(h.Lines)-1].NoNewline, h.AtEnd, spareBlanks = true, true, 0
			continue
		}
		// Editors and models drop the space of an empty line of context.
		// One past the header's count, at the hunk's end, is only a gap.
		blank := line == "" || h.Before >= 0 && strings.TrimSpace(line) == ""
		if blank && left.old <= 0 {
			spareBlanks++
		} else {
			spareBlanks = 0
		}
		if line == "" || line == "\r" {
			line = " " + line
		}
		h.Lines = append(h.Lines, Line{Op: line[0], Text: line[1:]})
		if line[0] != '+' {
			left.old--
		}
		if line[0] != '-' {
			left.new--
		}
	}
	h.Lines = h.Lines[:len(h.Lines)-spareBlanks]
	if len(h.Lines) == 0 {
		return h, p.errorf(`a hunk has no lines; after "@@", start each line with a space, "-" or "+"`)
	}
	// A header that counts too many lines is common, but not in a patch that also stops within a change.
	if p.done() && !p.endsWithNewline && left.new > 0 && hasAnyPrefix(p.peek(-1), "+", "-") {
		return h, p.errorf("the patch seems cut short, since the hunk's header counts more lines; if it is whole, end it with a newline")
	}
	lacksAdded := left.new > max(left.old, 0) && strings.HasPrefix(p.peek(-1), "+")
	if lacksAdded && !p.done() && !p.atStructure() {
		return h, p.errorf(`the hunk's header counts more added lines, and this one does not start with "+"`)
	}
	if claimsOldLines && len(h.old()) == 0 {
		h.Before = -1 // nothing could confirm the place
	}
	return h, nil
}

func (p *parser) hunkHeader() (Hunk, counts) {
	h, left := Hunk{Before: -1}, counts{}
	for ; strings.HasPrefix(p.peek(0), "@@"); p.next++ {
		ranges := hunkRanges.FindStringSubmatch(p.peek(0))
		if ranges == nil {
			anchor := strings.Trim(p.peek(0), "@. \t")
			if anchor != "" {
				h.Anchors = append(h.Anchors, anchor)
			}
			continue
		}
		// The expression admits only numbers that fit.
		h.Before, _ = strconv.Atoi(ranges[1])
		left.old, _ = strconv.Atoi(cmp.Or(ranges[2], "1"))
		left.new, _ = strconv.Atoi(cmp.Or(ranges[3], "1"))
		if left.old > 0 {
			h.Before--
		}
	}
	return h, left
}

func (p *parser) atHunkEnd(left counts, inGitDiff bool) bool {
	line := p.peek(0)
	switch {
	case line == mailSignature:
		return left == counts{} && inGitDiff
	case p.atFileNames() && strings.HasPrefix(p.peek(2), "@@"):
		// These could also be a hunk's last lines, which turn "-- x" into "++ y".
		return !inGitDiff || left != counts{1, 1} || hasAnyPrefix(line, "--- a/", "--- "+devNull)
	}
	return line != "" && line != "\r" && !hasAnyPrefix(line, " ", "-", "+", `\ `)
}

// atStructure reports whether the next line is one that may well follow a hunk.
func (p *parser) atStructure() bool {
	return hasAnyPrefix(p.peek(0), "@@", "--", "***", "```", "diff ", "Index: ", "Only in ")
}

// addBlankLines is for a new file, in which an empty line that lacks its "+" cannot be context.
func (h Hunk) addBlankLines() {
	for i, line := range h.Lines {
		if line == (Line{Op: ' '}) {
			h.Lines[i].Op = '+'
		}
	}
}

// old returns the lines that the hunk expects in the file.
func (h Hunk) old() []string {
	var lines []string
	for _, line := range h.Lines {
		if line.Op != '+' {
			lines = append(lines, line.Text)
		}
	}
	return lines
}
