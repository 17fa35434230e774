// Package edit replaces exact text, and leaves every other byte as it is. A line
// feed in an edit stands for whichever line end the text has.
package edit

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// ErrTooLarge means that the edited text would be larger than the limit.
var ErrTooLarge = errors.New("the edited text would be too large")

// Edit is one replacement.
type Edit struct {
	// Old is not empty. Old and New are valid UTF-8.
	Old, New string
	// All replaces each occurrence of Old. Without it, there must be only one.
	All bool
}

// MismatchError says why an edit does not fit the text, and what would.
type MismatchError struct {
	// Index is the edit's place in the list.
	Index  int
	reason string
}

func (e *MismatchError) Error() string { return e.reason }

// Apply makes the edits in order, each to the result of the one before. It returns
// the edited text, of at most limit bytes, and the number of replacements. The
// text may hold bytes that are not UTF-8; nothing matches those.
// A message that cuts a long line passes the piece through mask.
func Apply(ctx context.Context, text string, edits []Edit, limit int, mask func(string) string) (edited string, replacements int, err error) {
	doc := newDocument(text, edits)
	for i, e := range edits {
		if err := ctx.Err(); err != nil {
			return "", 0, err
		}
		ends := doc.ends
		regions := doc.regions(e)
		found := 0
		for _, r := range regions {
			found += e.occurrences(r.text, ends)
		}
		if found == 0 {
			return "", 0, &MismatchError{i, e.explainAbsence(ends.Flatten(doc.String()), mask)}
		}
		if found > 1 && !e.All {
			flat := e.view(doc.String(), ends).flat
			return "", 0, &MismatchError{i, e.explainAmbiguity(flat, ends.lineBreak(flat))}
		}
		for _, r := range regions {
			replaced, n, err := e.replace(r.text, ends, limit-doc.size+len(r.text))
			if err != nil {
				return "", 0, err
			}
			doc.set(r, replaced)
			replacements += n
		}
	}
	return doc.String(), replacements, nil
}

// occurrences counts the matches in a text, overlapping ones too, but stops at 2.
func (e Edit) occurrences(text string, ends Endings) int {
	flat := e.view(text, ends).flat
	first := strings.Index(flat, e.Old)
	switch {
	case first < 0:
		return 0
	case strings.Contains(flat[first+1:], e.Old):
		return 2
	}
	return 1
}

// replace replaces every match in a part of a text that has the given line ends.
func (e Edit) replace(text string, ends Endings, limit int) (replaced string, count int, err error) {
	// An edit that only changes line ends asks for just the ones it spells out.
	literal := e.Old != e.New && toLF(e.Old) == toLF(e.New)
	var out strings.Builder
	out.Grow(len(text) + len(e.New))
	done := 0
	lines := newReplacement(e, ends)
	for start, end := range e.view(text, ends).matches(e.Old) {
		out.WriteString(text[done:start])
		if literal {
			out.WriteString(e.New)
		} else {
			lines.write(&out, text[start:end])
		}
		done = end
		count++
		if out.Len() > limit {
			return "", 0, ErrTooLarge
		}
	}
	out.WriteString(text[done:])
	if out.Len() > limit {
		return "", 0, ErrTooLarge
	}
	return out.String(), count, nil
}

func (e Edit) view(text string, ends Endings) view {
	if strings.Contains(e.Old, "\n") && !strings.Contains(e.Old, "\r") {
		return view{text: text, flat: ends.Flatten(text)}
	}
	return view{text: text, flat: text}
}

// view is a text, and the form of it that is searched.
type view struct {
	text, flat string
}

// matches yields the ranges of text whose flat form is old. They do not overlap.
func (v view) matches(old string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for inFlat, inText := 0, 0; ; {
			i := strings.Index(v.flat[inFlat:], old)
			if i < 0 {
				return
			}
			start := v.advance(inText, i)
			inFlat, inText = inFlat+i+len(old), v.advance(start, len(old))
			if !yield(start, inText) {
				return
			}
		}
	}
}

// advance moves an offset in text by n bytes of flat.
func (v view) advance(offset, n int) int {
	if len(v.flat) == len(v.text) {
		return offset + n
	}
	for ; n > 0; n-- {
		if strings.HasPrefix(v.text[offset:], "\r\n") {
			offset++
		}
		offset++
	}
	return offset
}

func (e Edit) explainAmbiguity(text, lineBreak string) string {
	const shown = 20
	var lines []string
	count, line := 0, 1
	for ; count <= shown; count++ {
		i := strings.Index(text, e.Old)
		if i < 0 {
			break
		}
		line += strings.Count(text[:i], lineBreak)
		if number := strconv.Itoa(line); len(lines) == 0 || lines[len(lines)-1] != number {
			lines = append(lines, number)
		}
		line += strings.Count(text[i:i+1], lineBreak)
		text = text[i+1:]
	}
	where := "line " + lines[0]
	if len(lines) > 1 {
		where = "lines " + strings.Join(lines, ", ")
	}
	if more := strings.Count(text, e.Old); more > 0 {
		count, where = count+more, where+" and further on"
	}
	return fmt.Sprintf("old_string occurs %d times, at %s. Add the text around it to pick one, or set replace_all.", count, where)
}
