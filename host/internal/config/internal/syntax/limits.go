package syntax

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const (
	// maxDepth bounds the recursion of HCL's parser, which has no limit of its own.
	maxDepth = 100
	// maxDigits bounds a number, which takes quadratic time to parse.
	maxDigits = 400
	// maxPieces bounds a string, which the lexer cuts at each line, $ and %, and the parser joins in quadratic time.
	maxPieces = 4000
)

func checkLimits(name string, text []byte) *hcl.Diagnostic {
	if plainlyShallow(text) {
		return nil
	}
	return checkTokens(name, text)
}

func checkTokens(name string, text []byte) *hcl.Diagnostic {
	// The parser reports the lexer's errors itself.
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos)
	var n nesting
	pieces := 0
	for i, token := range tokens {
		n.advance(tokens, i)
		if n.depth > maxDepth {
			return errorAt(token.Range, "Nested too deeply",
				fmt.Sprintf("Blocks, brackets, templates and operators may be nested at most %d levels deep.", maxDepth))
		}
		switch token.Type {
		case hclsyntax.TokenNumberLit:
			if len(token.Bytes) > maxDigits {
				return errorAt(token.Range, "Number too long", fmt.Sprintf("A number may have at most %d digits.", maxDigits))
			}
		case hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc:
			pieces = 0
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			if pieces++; pieces > maxPieces {
				return errorAt(token.Range, "Text too long",
					fmt.Sprintf("One value may have about %d lines, or half as many $ and %% signs. Keep longer text in a file of its own.", maxPieces))
			}
		}
	}
	return nil
}

// plainlyShallow proves that a typical file is within the limits, in a small
// fraction of the time that lexing takes. It gives up at any syntax that could
// hide where a string or a comment ends.
func plainlyShallow(text []byte) bool {
	// These few blocks are harmless even if errors make the parser nest them all.
	if len(text) > 128<<10 || bytes.Count(text, []byte("{")) > 1500 {
		return false
	}
	var open []byte
	operators, digits := 0, 0
	for i := 0; i < len(text); i++ {
		c, rest := text[i], text[i:]
		switch {
		case c == '#', c == '/' && bytes.HasPrefix(rest, []byte("//")):
			end := bytes.IndexByte(rest, '\n')
			if end < 0 {
				return true
			}
			i += end
		case c == '"':
			end := plainStringEnd(rest)
			if end < 0 || end > maxPieces {
				return false
			}
			i += end
		case c == '<', c == '/':
			return false
		case c == '{':
			open = append(open, '}')
		case c == '[':
			open = append(open, ']')
		case c == '}', c == ']':
			if len(open) == 0 || open[len(open)-1] != c {
				return false
			}
			open = open[:len(open)-1]
			if c == ']' && !endsItem(rest[1:]) {
				operators++
			}
		case '0' <= c && c <= '9':
			digits++
		case c == '\n':
			digits = 0
		case c == '=' && !bytes.HasPrefix(rest, []byte("==")):
		case c == ' ', c == '\t', c == ',', c == '_', 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		default:
			operators++
		}
		if len(open)+operators > maxDepth || digits > maxDigits/2 {
			return false
		}
	}
	return true
}

// endsItem reports whether text, which follows a list, cannot be an index into it.
func endsItem(text []byte) bool {
	return !bytes.HasPrefix(bytes.TrimLeft(text, " \t\n"), []byte("["))
}

// plainStringEnd finds the closing quote of the string that text starts with,
// or returns -1 if the string is unfinished or holds a template.
func plainStringEnd(text []byte) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '"':
			return i
		case '\\':
			i++
		case '{':
			if text[i-1] == '$' || text[i-1] == '%' {
				return -1
			}
		}
	}
	return -1
}
