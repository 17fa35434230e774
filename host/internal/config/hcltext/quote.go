// Package hcltext writes the bits of text that the configuration and its policy
// both show an operator: a string in HCL, and the name that was probably meant.
package hcltext

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote writes text as an HCL string that is safe for a terminal. Unlike hclwrite
// it leaves accents as they are, since a composed one would name another file.
func Quote(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for i, r := range text {
		template := strings.HasPrefix(text[i:], "${") || strings.HasPrefix(text[i:], "%{")
		switch {
		case r == '"', r == '\\':
			out.WriteString(`\` + string(r))
		case template && (i == 0 || text[i-1] != '$' && text[i-1] != '%'):
			out.WriteString(string(r) + string(r))
		case template, !unicode.IsPrint(r) && r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteByte('"')
	return out.String()
}
