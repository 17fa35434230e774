package edit

import "strings"

// Endings counts the line ends of a text. A carriage return alone ends a line
// only in a text that has no line feed.
type Endings struct {
	lf, crlf, cr int // each counted alone: lf and cr leave out those of a CRLF
}

// CountEndings counts the line ends of a text.
func CountEndings(text string) Endings {
	feeds, returns := strings.Count(text, "\n"), strings.Count(text, "\r")
	pairs := 0
	if feeds > 0 && returns > 0 {
		pairs = strings.Count(text, "\r\n")
	}
	return Endings{lf: feeds - pairs, crlf: pairs, cr: returns - pairs}
}

// update accounts for the replacement of a part of the text.
func (e *Endings) update(before, after string) {
	removed, added := CountEndings(before), CountEndings(after)
	e.lf += added.lf - removed.lf
	e.crlf += added.crlf - removed.crlf
	e.cr += added.cr - removed.cr
}

func (e Endings) onlyCR() bool { return e.cr > 0 && e.lf == 0 && e.crlf == 0 }

// Usual returns the most common line end, which is LF in a text that has none.
func (e Endings) Usual() string {
	switch {
	case e.onlyCR():
		return "\r"
	case e.crlf > 0 && e.crlf >= e.lf:
		return "\r\n"
	}
	return "\n"
}

// Mixed reports whether the text has more than one kind of line end.
func (e Endings) Mixed() bool { return e.lf > 0 && e.crlf > 0 }

// Flatten returns the text that was counted with LF for each line end.
func (e Endings) Flatten(text string) string {
	switch {
	case e.onlyCR():
		return strings.ReplaceAll(text, "\r", "\n")
	case e.crlf > 0:
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text
}

// lineBreak returns what to count for line numbers, in the text or its flat form.
func (e Endings) lineBreak(text string) string {
	if e.onlyCR() && !strings.Contains(text, "\n") {
		return "\r"
	}
	return "\n"
}

func toLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// replacement is the new text of an edit, ready to take line ends.
type replacement struct {
	lines []string // split at each LF
	usual string
	// ready is the whole text, if its line ends do not depend on the match.
	ready string
	mixed bool
	// tail is the number of line ends in what the old and new text both end with.
	tail int
}

func newReplacement(e Edit, ends Endings) replacement {
	r := replacement{usual: ends.Usual(), mixed: ends.Mixed()}
	if r.usual == "\n" && !r.mixed {
		r.ready = e.New
		return r
	}
	r.lines = strings.Split(e.New, "\n")
	head := commonPrefix(e.Old, e.New)
	for i := 1; i <= min(len(e.Old), len(e.New))-head && e.Old[len(e.Old)-i] == e.New[len(e.New)-i]; i++ {
		if e.New[len(e.New)-i] == '\n' {
			r.tail++
		}
	}
	var text strings.Builder
	r.join(&text, nil)
	r.ready = text.String()
	return r
}

// write writes the replacement for the matched text.
func (r replacement) write(out *strings.Builder, matched string) {
	if !r.mixed || !strings.Contains(matched, "\n") {
		out.WriteString(r.ready)
		return
	}
	var had []string
	for line := range strings.Lines(matched) {
		if strings.HasSuffix(line, "\r\n") {
			had = append(had, "\r\n")
		} else if strings.HasSuffix(line, "\n") {
			had = append(had, "\n")
		}
	}
	r.join(out, had)
}

// join gives each line the end that its counterpart had, so that lines quoted only
// for context stay as they are. An added line ends like the one before it.
func (r replacement) join(out *strings.Builder, had []string) {
	last := len(r.lines) - 1
	for i, line := range r.lines[:last] {
		out.WriteString(line)
		switch {
		case strings.HasSuffix(line, "\r"): // spelled out by the caller
			out.WriteString("\n")
		case len(had) == 0:
			out.WriteString(r.usual)
		case i >= last-r.tail:
			out.WriteString(had[len(had)-(last-i)])
		default:
			out.WriteString(had[max(0, min(i, len(had)-r.tail-1))])
		}
	}
	out.WriteString(r.lines[last])
}

func commonPrefix(a, b string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
