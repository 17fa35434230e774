package source

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func inName(r rune) bool {
	return r == '_' || r == '$' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
}

// LastName returns the last identifier in text and its offset, as "Close" in
// "conn.Close()". Text without one, such as an operator, is returned whole.
func LastName(text string) (name string, offset int) {
	head := strings.TrimRightFunc(text, func(r rune) bool { return !inName(r) })
	if head == "" {
		return text, 0
	}
	offset = len(strings.TrimRightFunc(head, inName))
	return head[offset:], offset
}

// Find returns where symbol stands between two offsets, other than as part of a
// longer identifier. Each result is the offset of the symbol's last identifier.
func (f *File) Find(symbol string, from, to int) []int {
	if symbol == "" {
		return nil
	}
	_, nameOffset := LastName(symbol)
	var found []int
	for from < to {
		i := strings.Index(f.Text[from:to], symbol)
		if i < 0 {
			break
		}
		start := from + i
		if !f.splitsName(start) && !f.splitsName(start+len(symbol)) {
			found = append(found, start+nameOffset)
		}
		from = start + 1
	}
	return found
}

func (f *File) splitsName(offset int) bool {
	before, _ := utf8.DecodeLastRuneInString(f.Text[:offset])
	after, _ := utf8.DecodeRuneInString(f.Text[offset:])
	return inName(before) && inName(after)
}
