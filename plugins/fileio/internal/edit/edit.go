// Package edit replaces exact text, and leaves every other byte as it is. A line
// feed in an edit stands for whichever line end the text has.
package edit

import (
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

// Apply returns the edited text, of at most limit bytes, and the number of
// replacements. The text may hold bytes that are not UTF-8; nothing matches those.
// Any error but [ErrTooLarge] says why the edit does not fit, and what would.
func (e Edit) Apply(text string, limit int) (string, int, error) {
	ends := CountEndings(text)
	// An edit that only changes line ends asks for just the ones it spells out.
	literal := e.Old != e.New && toLF(e.Old) == toLF(e.New)
	v := view{text: text, flat: text}
	if strings.Contains(e.Old, "\n") && !strings.Contains(e.Old, "\r") {
		v.flat = ends.Flatten(text)
	}
	first := strings.Index(v.flat, e.Old)
	if first < 0 {
		return "", 0, errors.New(e.explainAbsence(ends.Flatten(text)))
	}
	if !e.All && strings.Contains(v.flat[first+1:], e.Old) {
		return "", 0, errors.New(e.explainAmbiguity(v.flat, ends.lineBreak(v.flat)))
	}

	var out strings.Builder
	out.Grow(len(text) + len(e.New))
	done, count := 0, 0
	lines := newReplacement(e, ends)
	for start, end := range v.matches(e.Old) {
		out.WriteString(text[done:start])
		if literal {
			out.WriteString(e.New)
		} else {
			lines.write(&out, text[start:end])
		}
		if done, count = end, count+1; out.Len() > limit {
			return "", 0, ErrTooLarge
		}
	}
	if out.WriteString(text[done:]); out.Len() > limit {
		return "", 0, ErrTooLarge
	}
	return out.String(), count, nil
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
