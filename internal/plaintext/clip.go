package plaintext

import "unicode/utf8"

// Ellipsis marks the place where text was left out.
const Ellipsis = "…"

// Prefix returns the longest start of s that has at most limit bytes and does
// not end inside a character.
func Prefix(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	// Text that is not UTF-8 may have no start of a character nearby.
	earliest := max(0, limit-utf8.UTFMax+1)
	for limit > earliest && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit]
}

// Clip is like [Prefix], but adds an ellipsis when it leaves anything out. Use it
// to cut a call's input: by the ellipsis the host finds and masks the start of a secret.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Prefix(s, limit) + Ellipsis
}

// Fit shortens s to at most width characters, the ellipsis included, for a
// column of a table.
func Fit(s string, width int) string {
	if utf8.RuneCountInString(s) <= width {
		return s
	}
	return string([]rune(s)[:width-1]) + Ellipsis
}
