package patch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/fileio/internal/edit"
)

// placed is a hunk with the range of lines that it covers.
type placed struct {
	Hunk
	index, start, end int
}

// Apply returns a text with the hunks applied. Lines that they do not change keep
// their bytes, and added lines end as their neighbors do. The error is a
// [*MismatchError], or that of ctx.
func Apply(ctx context.Context, text string, hunks []Hunk) (string, error) {
	usual := edit.CountEndings(text).Usual()
	// git takes a file whose lines end with CR for one line, and quotes the CRs.
	if usual == "\r" && !anyLine(hunks, func(l Line) bool { return strings.Contains(l.Text, "\r") }) {
		patched, err := Apply(ctx, strings.ReplaceAll(text, "\r", "\n"), hunks)
		return strings.ReplaceAll(patched, "\n", "\r"), err
	}
	doc := &document{lines: slices.Collect(strings.Lines(text))}
	places, err := doc.place(ctx, hunks)
	if err != nil {
		return "", err
	}

	var out []string
	done := 0
	for _, p := range places {
		out = append(out, doc.lines[done:p.start]...)
		out = append(out, doc.patched(p, usual)...)
		done = p.end
	}
	out = append(out, doc.lines[done:]...)
	for i := range len(out) - 1 {
		if !strings.HasSuffix(out[i], "\n") {
			out[i] += usual // it was the last line
		}
	}
	// A file stays without a final line end unless the patch speaks of that.
	unterminated := text != "" && !strings.HasSuffix(text, "\n")
	if unterminated && len(out) > 0 && !anyLine(hunks, func(l Line) bool { return l.NoNewline }) && strings.HasSuffix(out[len(out)-1], "\n") {
		out[len(out)-1] = trimEnd(out[len(out)-1])
	}
	return strings.Join(out, ""), nil
}

// place locates the hunks, and returns them in the order of the text.
func (d *document) place(ctx context.Context, hunks []Hunk) ([]placed, error) {
	places := make([]placed, len(hunks))
	from := 0
	for i, h := range hunks {
		start, mismatch := d.locate(ctx, h, from, i > 0 && slices.Equal(h.Anchors, hunks[i-1].Anchors))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if mismatch != nil {
			mismatch.Index = i
			return nil, mismatch
		}
		places[i] = placed{Hunk: h, index: i, start: start, end: start + len(h.old())}.withoutContext()
		from = places[i].end
	}
	slices.SortStableFunc(places, func(a, b placed) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	for i := 1; i < len(places); i++ {
		if places[i].start < places[i-1].end {
			reason := fmt.Sprintf("overlaps hunk %d at line %d. Make them one hunk.", places[i-1].index+1, places[i].start+1)
			return nil, &MismatchError{Index: places[i].index, reason: reason}
		}
	}
	return places, nil
}

// withoutContext narrows the range to the changed lines, since hunks may share context.
func (p placed) withoutContext() placed {
	for i := 0; i < len(p.Lines) && p.Lines[i].Op == ' '; i++ {
		p.start++
	}
	for i := len(p.Lines) - 1; p.end > p.start && p.Lines[i].Op == ' '; i-- {
		p.end--
	}
	return p
}

// patched returns the lines that take the place of a hunk's range.
func (d *document) patched(p placed, usual string) []string {
	first := slices.IndexFunc(p.Lines, func(l Line) bool { return l.Op != ' ' })
	if first < 0 {
		return nil
	}
	literal := d.spellsLineEnds(p.Hunk, p.start-first)
	var out []string
	at := p.start
	for _, line := range p.Lines[first:] {
		switch {
		case line.Op == '+' && line.NoNewline:
			out = append(out, line.Text)
		case line.Op == '+' && literal:
			out = append(out, line.Text+"\n")
		case line.Op == '+':
			out = append(out, trimEnd(line.Text)+d.lineEnd(max(at-1, 0), usual))
		case at < p.end:
			if line.Op == ' ' {
				out = append(out, d.lines[at])
			}
			at++
		}
	}
	return out
}

// spellsLineEnds reports whether a hunk has carriage returns, and has them just
// where the text does. Its added lines are then meant to end as they are written.
func (d *document) spellsLineEnds(h Hunk, start int) bool {
	for i, line := range h.old() {
		if strings.HasSuffix(line, "\r") != strings.HasSuffix(strings.TrimSuffix(d.lines[start+i], "\n"), "\r") {
			return false
		}
	}
	return anyLine([]Hunk{h}, func(l Line) bool { return strings.HasSuffix(l.Text, "\r") })
}

// lineEnd returns the end of a line, or usual if it has none.
func (d *document) lineEnd(at int, usual string) string {
	switch {
	case at < len(d.lines) && strings.HasSuffix(d.lines[at], "\r\n"):
		return "\r\n"
	case at < len(d.lines) && strings.HasSuffix(d.lines[at], "\n"), usual == "\r":
		return "\n"
	}
	return usual
}

// QuotesBOM reports whether hunks expect a byte order mark as part of a line, as git's do.
func QuotesBOM(hunks []Hunk) bool {
	return anyLine(hunks, func(l Line) bool { return l.Op != '+' && strings.HasPrefix(l.Text, "\uFEFF") })
}

func anyLine(hunks []Hunk, test func(Line) bool) bool {
	return slices.ContainsFunc(hunks, func(h Hunk) bool { return slices.ContainsFunc(h.Lines, test) })
}
