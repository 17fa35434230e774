package operate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Merged is the outcome of [Merge].
type Merged struct {
	Text string `json:"text"`
	// Conflicts counts the places where Text has both versions, between git's marks.
	Conflicts int `json:"conflicts"`
}

// Merge joins, line by line, what the operator has typed and what has been saved
// to the file since both were base. Lines that both add at one place are all kept,
// the file's first. The outcome has no final line end.
func Merge(base, typed, saved string) Merged {
	base = wholeLines(base)
	var edits []sideEdit
	for _, edit := range udiff.Lines(base, wholeLines(saved)) {
		edits = append(edits, sideEdit{Edit: edit})
	}
	for _, edit := range udiff.Lines(base, wholeLines(typed)) {
		edits = append(edits, sideEdit{Edit: edit, typed: true})
	}
	slices.SortStableFunc(edits, func(a, b sideEdit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })

	var out strings.Builder
	conflicts, done := 0, 0
	for len(edits) > 0 {
		count, end := overlapping(edits)
		group, start := edits[:count], edits[0].Start
		ours, theirs := oneSide(base, start, end, group, true), oneSide(base, start, end, group, false)
		out.WriteString(base[done:start])
		switch {
		case ours == base[start:end]:
			out.WriteString(theirs)
		case theirs == base[start:end], theirs == ours:
			out.WriteString(ours)
		default:
			out.WriteString("<<<<<<< yours\n" + ours + "=======\n" + theirs + ">>>>>>> the file's\n")
			conflicts++
		}
		edits, done = edits[count:], end
	}
	out.WriteString(base[done:])
	return Merged{Text: strings.TrimSuffix(out.String(), "\n"), Conflicts: conflicts}
}

// sideEdit is an edit of the operator's, if typed is set, or else of the file's.
type sideEdit struct {
	udiff.Edit
	typed bool
}

// overlapping counts the leading edits that must be settled together, and returns where they end.
func overlapping(edits []sideEdit) (count, end int) {
	count, end = 1, edits[0].End
	for count < len(edits) && (edits[count].Start < end || edits[count].Edit == edits[0].Edit) {
		end = max(end, edits[count].End)
		count++
	}
	return count, end
}

// oneSide returns base[start:end] as one side has edited it.
func oneSide(base string, start, end int, edits []sideEdit, typed bool) string {
	var out strings.Builder
	for _, edit := range edits {
		if edit.typed == typed {
			out.WriteString(base[start:edit.Start] + edit.New)
			start = edit.End
		}
	}
	return out.String() + base[start:end]
}

func wholeLines(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
