package patch

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MismatchError says why a hunk has no single place in the text.
type MismatchError struct {
	// Index is the hunk's place in the list.
	Index int
	// Absent is the text that the hunk expects, if that is nowhere in the file.
	Absent string
	reason string
}

func (e *MismatchError) Error() string { return e.reason }

// document is the text that hunks are placed in.
type document struct {
	lines []string         // with their ends
	index map[string][]int // of lines without trailing space; made on first use
}

func trimEnd(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

func trimSpace(line string) string { return strings.TrimRight(line, " \t\r\n") }

// locate returns the index of the line at which a hunk starts. The hunk before
// it ended at from, and sameAnchors says that it had the anchors of this one.
func (d *document) locate(ctx context.Context, h Hunk, from int, sameAnchors bool) (int, *MismatchError) {
	old := h.old()
	fits := func(at int, trim func(string) string) bool {
		end := at + len(old)
		return at >= 0 && end <= len(d.lines) && (!h.AtEnd || end == len(d.lines)) && ctx.Err() == nil &&
			slices.EqualFunc(d.lines[at:end], old, func(a, b string) bool { return trim(a) == trim(b) })
	}
	if fits(h.Before, trimSpace) {
		return h.Before, nil
	}
	places := slices.DeleteFunc(d.candidates(h, old), func(at int) bool { return !fits(at, trimSpace) })
	if sameAnchors {
		places = preferFrom(from, places) // it goes on where the last hunk ended
	}
	anchored := preferFrom(from, d.afterAnchors(h.Anchors, places, len(old)))
	// Models often lose the space at the end of a line, so it only breaks a tie.
	exact := slices.DeleteFunc(slices.Clone(anchored), func(at int) bool { return !fits(at, trimEnd) })
	if len(exact) > 0 {
		anchored = exact
	}

	switch {
	case len(anchored) == 1:
		return anchored[0], nil
	case len(anchored) == 0 && len(places) > 0:
		return 0, &MismatchError{reason: fmt.Sprintf(`fits only above the text after its "@@", at line %s. Read the file again.`, listLines(places))}
	case len(old) == 0:
		return 0, &MismatchError{reason: "only adds lines, and nothing says where. Add lines of context."}
	case len(anchored) > 1:
		return 0, &MismatchError{reason: fmt.Sprintf("fits at lines %s. Add context, or give the right line in its header.", listLines(anchored))}
	}
	for i := range old {
		old[i] = trimEnd(old[i])
	}
	reason := "does not fit."
	if h.AtEnd {
		reason = "does not fit at the end of the file."
	}
	return 0, &MismatchError{Absent: strings.Join(old, "\n"), reason: reason}
}

// preferFrom leaves out the places before from, unless there are no others, since
// hunks nearly always come in order.
func preferFrom(from int, places []int) []int {
	later, _ := slices.BinarySearch(places, from)
	if later == len(places) {
		return places
	}
	return places[later:]
}

// candidates returns, in order, the places where a hunk may start.
func (d *document) candidates(h Hunk, old []string) []int {
	if h.AtEnd || len(d.lines) == 0 {
		return []int{len(d.lines) - len(old)}
	}
	if len(old) == 0 {
		if len(h.Anchors) == 0 {
			return nil
		}
		return shifted(d.findAnchor(h.Anchors[len(h.Anchors)-1]), 1)
	}
	if d.index == nil {
		d.index = map[string][]int{}
		for i, line := range d.lines {
			d.index[trimSpace(line)] = append(d.index[trimSpace(line)], i)
		}
	}
	rarest := 0
	for i, line := range old {
		if len(d.index[trimSpace(line)]) < len(d.index[trimSpace(old[rarest])]) {
			rarest = i
		}
	}
	return shifted(d.index[trimSpace(old[rarest])], -rarest)
}

// afterAnchors narrows the places of a hunk to the first that holds or follows each
// occurrence of the anchors. Anchors that are not in the text narrow nothing.
func (d *document) afterAnchors(anchors []string, places []int, hunkSize int) []int {
	if len(anchors) == 0 {
		return places
	}
	reached := d.findAnchor(anchors[0])
	for _, anchor := range anchors[1:] {
		reached = firstAfterEach(reached, d.findAnchor(anchor))
	}
	if len(reached) == 0 {
		return places
	}
	return firstAfterEach(shifted(reached, 1-max(hunkSize, 1)), places)
}

// findAnchor returns the lines that equal an anchor, or else those that contain it.
func (d *document) findAnchor(anchor string) []int {
	var equal, containing []int
	for i, line := range d.lines {
		if strings.Trim(line, "@. \t\r\n") == anchor {
			equal = append(equal, i)
		} else if strings.Contains(line, anchor) {
			containing = append(containing, i)
		}
	}
	if len(equal) > 0 {
		return equal
	}
	return containing
}

func firstAfterEach(starts, places []int) []int {
	var firsts []int
	for _, start := range starts {
		i, _ := slices.BinarySearch(places, start)
		if i < len(places) {
			firsts = append(firsts, places[i])
		}
	}
	return slices.Compact(firsts)
}

func shifted(places []int, by int) []int {
	moved := make([]int, len(places))
	for i, at := range places {
		moved[i] = at + by
	}
	return moved
}

func listLines(places []int) string {
	const shown = 10
	var numbers []string
	for _, at := range places[:min(len(places), shown)] {
		numbers = append(numbers, strconv.Itoa(at+1))
	}
	if len(places) > shown {
		numbers = append(numbers, "and further on")
	}
	return strings.Join(numbers, ", ")
}
