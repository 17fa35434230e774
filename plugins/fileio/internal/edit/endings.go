package edit

import "strings"

// Endings counts the line ends of a text. A carriage return alone ends a line
// only in a text that has no line feed.
type Endings struct {
	lf, crlf, cr int
}

// CountEndings counts the line ends of a text.
func CountEndings(text string) Endings {
	feeds, returns := strings.Count(text, "\n"), strings.Count(text, "\r")
	switch {
	case returns == 0:
		return Endings{lf: feeds}
	case feeds == 0:
		return Endings{cr: returns}
	}
	pairs := strings.Count(text, "\r\n")
	return Endings{lf: feeds - pairs, crlf: pairs}
}

// Usual returns the most common line end, which is LF in a text that has none.
func (e Endings) Usual() string {
	switch {
	case e.cr > 0:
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
	case e.cr > 0:
		return strings.ReplaceAll(text, "\r", "\n")
	case e.crlf > 0:
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text
}

// lineBreak returns what to count for line numbers, in the text or its flat form.
func (e Endings) lineBreak(text string) string {
	if e.cr > 0 && !strings.Contains(text, "\n") {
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
