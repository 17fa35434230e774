// Package diff makes unified diffs of bounded size. Its time grows with the texts
// and its memory only with the limit, because go-udiff is given one hunk at a
// time. That also keeps the diff tight past the 100 changes at which go-udiff
// stops looking for the shortest one.
package diff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const (
	contextLines = 3
	// gapLines is how many equal lines separate two hunks.
	gapLines = 2*contextLines + 1
)

// Unified returns the diff of two texts, or "" if they are equal. One that would
// be longer than limit bytes is cut, ends with a line that says so, and is not complete.
func Unified(oldName, newName, before, after string, limit int) (diff string, complete bool) {
	if before == after {
		return "", true
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", oldName, newName)
	a, b := side{text: before}, side{text: after}
	for out.Len() <= limit {
		same := equalLines(a.rest(), b.rest())
		a.skip(same)
		b.skip(same)
		if a.rest() == "" && b.rest() == "" {
			return out.String(), true
		}
		removed, added := nextChange(a.rest(), b.rest(), limit)
		writeHunk(&out, a, b, removed, added, limit)
		a.skip(removed)
		b.skip(added)
	}
	diff = out.String()[:limit]
	if end := strings.LastIndexByte(diff, '\n'); end > limit/2 {
		diff = diff[:end]
	}
	return diff + "\n[the diff is cut here: there are more changes than it shows]\n", false
}

// side is a place at the start of a line in one of the texts.
type side struct {
	text         string
	offset, line int
}

func (s *side) rest() string { return s.text[s.offset:] }

func (s *side) skip(size int) {
	s.line += strings.Count(s.rest()[:size], "\n")
	s.offset += size
}

// around returns the next size bytes as lines, with their context, and the index of the first.
func (s *side) around(size int) (lines []string, first int) {
	start, end := s.offset, s.offset+size
	for first = s.line; first > max(0, s.line-contextLines); first-- {
		start = strings.LastIndexByte(s.text[:start-1], '\n') + 1
	}
	end += leadingLines(s.text[end:], contextLines)
	return slices.Collect(strings.Lines(s.text[start:end])), first
}

// equalLines returns the size of the whole lines with which both texts start.
func equalLines(a, b string) int {
	const stride = 256
	n := 0
	for n+stride <= min(len(a), len(b)) && a[n:n+stride] == b[n:n+stride] {
		n += stride
	}
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if n == len(a) && n == len(b) {
		return n
	}
	return strings.LastIndexByte(a[:n], '\n') + 1
}

// leadingLines returns the size of the first n lines.
func leadingLines(text string, n int) (size int) {
	for ; n > 0; n-- {
		i := strings.IndexByte(text[size:], '\n')
		if i < 0 {
			return len(text)
		}
		size += i + 1
	}
	return size
}

// nextChange returns the sizes of what differs at the start of two texts, up to
// the nearest gap of equal lines or their ends. It looks only a little past limit.
func nextChange(a, b string, limit int) (removed, added int) {
	seenA, seenB := map[string]int{}, map[string]int{}
	for {
		gapA := a[removed:][:leadingLines(a[removed:], gapLines)]
		gapB := b[added:][:leadingLines(b[added:], gapLines)]
		if gapA == gapB {
			return removed, added
		}
		if at, ok := seenB[gapA]; ok {
			return removed, at
		}
		if at, ok := seenA[gapB]; ok {
			return at, added
		}
		moreA, moreB := gapA != "" && removed <= limit, gapB != "" && added <= limit
		if !moreA && !moreB {
			return removed, added
		}
		if _, ok := seenA[gapA]; !ok {
			seenA[gapA] = removed
		}
		if _, ok := seenB[gapB]; !ok {
			seenB[gapB] = added
		}
		if moreA {
			removed += leadingLines(gapA, 1)
		}
		if moreB {
			added += leadingLines(gapB, 1)
		}
	}
}

func writeHunk(out *strings.Builder, a, b side, removed, added, limit int) {
	before, firstBefore := a.around(removed)
	after, firstAfter := b.around(added)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(firstBefore, len(before)), span(firstAfter, len(after)))
	write := func(mark string, lines []string) {
		for _, line := range lines {
			if out.Len() > limit {
				return
			}
			out.WriteString(mark + line[:min(len(line), limit)])
			if !strings.HasSuffix(line, "\n") {
				out.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	// The context is left out of the comparison, so that it stays at the hunk's edges.
	lead := a.line - firstBefore
	endBefore, endAfter := lead+countLines(a.rest()[:removed]), lead+countLines(b.rest()[:added])
	done := 0
	for _, change := range lcs.DiffLines(before[lead:endBefore], after[lead:endAfter]) {
		write(" ", before[done:lead+change.Start])
		write("-", before[lead+change.Start:lead+change.End])
		write("+", after[lead+change.ReplStart:lead+change.ReplEnd])
		done = lead + change.End
	}
	write(" ", before[done:])
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(text[:len(text)-1], "\n") + 1
}

func span(first, count int) string {
	switch count {
	case 0:
		return strconv.Itoa(first) + ",0"
	case 1:
		return strconv.Itoa(first + 1)
	}
	return fmt.Sprintf("%d,%d", first+1, count)
}
