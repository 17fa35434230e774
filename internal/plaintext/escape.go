// Package plaintext makes text from agents and commands fit to show. It shortens
// text, and escapes every character that could drive a terminal, reorder a line
// or go unseen.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Line returns s as one line, with control, bidirectional and other invisible
// characters, and bytes that are not UTF-8, written as Go escapes: \n, \x1b, \u202e.
func Line(s string) string { return escape(s, "") }

// Text is like [Line], but keeps line feeds and tabs.
func Text(s string) string { return escape(s, "\n\t") }

// ShellWord quotes text for a command that the user will paste.
func ShellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./"
	if strings.Trim(text, plain) != "" {
		text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return Line(text)
}

func escape(s, keep string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		if invalid || hidden(r, i > 0 && s[i-1] >= utf8.RuneSelf) && !strings.ContainsRune(keep, r) {
			out.WriteString(s[done:i])
			done = i + size
			switch {
			case r == '\n':
				out.WriteString(`\n`)
			case r == '\r':
				out.WriteString(`\r`)
			case r == '\t':
				out.WriteString(`\t`)
			case size == 1:
				fmt.Fprintf(&out, `\x%02x`, s[i])
			case r <= 0xffff:
				fmt.Fprintf(&out, `\u%04x`, r)
			default:
				fmt.Fprintf(&out, `\U%08x`, r)
			}
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// JSON returns a JSON text with the same value as doc, in which the characters
// that JSON lets through and [Line] does not are \u escapes. A byte that is not
// UTF-8 becomes U+FFFD.
func JSON(doc []byte) []byte {
	var out []byte
	done := 0
	for i := 0; i < len(doc); {
		if doc[i] < 0x7f { // JSON has escaped the controls, but for its own layout
			i++
			continue
		}
		r, size := utf8.DecodeRune(doc[i:])
		if hidden(r, i > 0 && doc[i-1] >= utf8.RuneSelf) || r == utf8.RuneError && size == 1 {
			out = append(out, doc[done:i]...)
			done = i + size
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		i += size
	}
	if done == 0 {
		return doc
	}
	return append(out, doc[done:]...)
}

// hidden reports whether r acts, shows as nothing, or passes for a space.
func hidden(r rune, afterNonASCII bool) bool {
	switch {
	case r < 0xa0:
		return r < ' ' || r >= 0x7f
	case r == 0x200c || r == 0x200d || r == 0xfe0f:
		// The joiners belong to ordinary Persian and Indic words, and all three to emoji.
		return !afterNonASCII
	case r == 0x2800: // the Braille cell with no dots
		return true
	}
	return unicode.In(r, unicode.Cf, unicode.Z, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}
