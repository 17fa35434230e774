package edit

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// comparedLines is how many lines of the old text are looked for.
	comparedLines = 64
	// shownLines and shownBytes bound the candidate in a message, and each line of it.
	shownLines = 12
	shownBytes = 300
)

// explainAbsence says why the old text is not in a text whose line ends are all LF.
func (e Edit) explainAbsence(text string, mask func(string) string) string {
	message := "old_string is not in the file."
	old := toLF(e.Old)
	switch {
	case old != e.Old && strings.Contains(text, old):
		return message + " It differs only in its carriage returns: write each line end as \\n, which matches any."
	case strings.ContainsRune(old, utf8.RuneError):
		message += " U+FFFD may stand for bytes that could not be decoded, which no text matches: edit around them."
	case len(e.New) > 16 && strings.Contains(text, e.New):
		message += " new_string is, so the edit may have been made already."
	}
	return message + Nearest(text, old, "old_string", mask)
}

// Nearest returns sentences about what in a text comes nearest to old, which they
// call by name. Both texts have LF for line ends. The time taken is in proportion
// to the text. A piece that is cut out of a long line passes through mask.
func Nearest(text, old, name string, mask func(string) string) string {
	if strings.Contains(norm.NFC.String(text), norm.NFC.String(old)) && !strings.Contains(text, old) {
		return " The two differ only in Unicode normalization: one has composed letters (NFC) where the other has " +
			"a letter and a combining accent (NFD)." + nearestLines(text, old, name, mask)
	}
	return nearestLines(text, old, name, mask)
}

func nearestLines(text, old, name string, mask func(string) string) string {
	want := strings.SplitN(strings.Trim(old, "\n"), "\n", comparedLines+1)
	want = want[:min(len(want), comparedLines)]
	start, found := byEqualLines(text, want)
	if !found {
		start, found = bySimilarLine(text, want)
	}
	if !found {
		return " Nothing in it comes close; read it again."
	}
	return describe(text, start, want, name, mask)
}

// byEqualLines returns the line, counted from 0, from which on the most text
// equals the wanted lines, apart from white space around them.
func byEqualLines(text string, want []string) (start int, found bool) {
	places, total := map[string][]int{}, 0
	for i, line := range want {
		line = strings.TrimSpace(line)
		if line != "" {
			places[line] = append(places[line], i)
			total += len(line)
		}
	}
	// Only starts within len(want) lines can still gain, so their scores fit in a ring.
	scores, best, n := make([]int, len(want)), 0, 0
	for line := range strings.Lines(text) {
		scores[n%len(want)] = 0
		line = strings.TrimSpace(line)
		for _, i := range places[line] {
			if i > n {
				break
			}
			score := &scores[(n-i)%len(want)]
			*score += len(line)
			if *score > best {
				best, start = *score, n-i
			}
		}
		n++
	}
	return start, 4*best > total // a brace alone is no evidence
}

// bySimilarLine returns the start that puts the longest wanted line on the line
// that shares the most pairs of adjacent bytes with it.
func bySimilarLine(text string, want []string) (start int, found bool) {
	anchor := 0
	for i, line := range want {
		if len(strings.TrimSpace(line)) > len(strings.TrimSpace(want[anchor])) {
			anchor = i
		}
	}
	pair := func(s string, i int) int { return int(s[i]|0x20)<<8 | int(s[i+1]|0x20) } // folds case
	// seenAt is 0 for a pair that is not wanted, and else tells the last line that had it.
	seenAt, pairs := make([]int, 1<<16), 0
	wanted := strings.TrimSpace(want[anchor])
	for i := range len(wanted) - 1 {
		if p := pair(wanted, i); seenAt[p] == 0 {
			seenAt[p], pairs = -1, pairs+1
		}
	}
	best, bestLength, n := 0, 0, 0
	for line := range strings.Lines(text) {
		n++
		shared := 0
		for i := range len(line) - 1 {
			if p := pair(line, i); seenAt[p] != 0 && seenAt[p] != n {
				seenAt[p], shared = n, shared+1
			}
		}
		if shared > best || shared == best && len(line) < bestLength {
			best, bestLength, start = shared, len(line), max(0, n-1-anchor)
		}
	}
	return start, best > 0 && 2*best >= pairs
}

// describe shows the candidate that begins at a line, and its first difference.
func describe(text string, start int, want []string, name string, mask func(string) string) string {
	for range start {
		_, text, _ = strings.Cut(text, "\n")
	}
	var shown strings.Builder
	difference, i := "", 0
	for line := range strings.Lines(text) {
		if i == len(want) {
			break
		}
		line = strings.TrimSuffix(line, "\n")
		if i < shownLines {
			shown.WriteString("\n" + excerpt(line, want[i], mask))
		}
		// The old text may begin and end within a line.
		fits := line == want[i] || len(want) > 1 &&
			(i == 0 && strings.HasSuffix(line, want[i]) || i == len(want)-1 && strings.HasPrefix(line, want[i]))
		if !fits && difference == "" {
			// Escapes tell apart what looks alike, such as a tab and spaces.
			difference = fmt.Sprintf(" Line %d has %+q where %s has %+q.", start+i+1, excerpt(line, want[i], mask), name, excerpt(want[i], line, mask))
		}
		i++
	}
	return fmt.Sprintf("%s The nearest text starts at line %d:%s", difference, start+1, shown.String())
}

// excerpt shortens a long line to the part where it stops agreeing with other.
func excerpt(line, other string, mask func(string) string) string {
	if len(line) > shownBytes {
		at := max(0, strings.Index(line, other[:min(len(other), 12)]))
		from := max(0, at+commonPrefix(line[at:], other)-shownBytes/2)
		to := min(len(line), from+shownBytes)
		part := mask(strings.ToValidUTF8(line[from:to], ""))
		if from > 0 {
			part = "..." + part
		}
		if to < len(line) {
			part += "..."
		}
		return part
	}
	return strings.ToValidUTF8(line, "\uFFFD")
}
