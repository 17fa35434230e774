package syntax

import (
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

// checkLimits refuses a file on which HCL's parser would exhaust the stack or take very long.
func checkLimits(name string, text []byte) *hcl.Diagnostic {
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
			pieces++
			if pieces > maxPieces {
				return errorAt(token.Range, "Text too long",
					fmt.Sprintf("One value may have about %d lines, or half as many $ and %% signs. Keep longer text in a file of its own.", maxPieces))
			}
		}
	}
	return nil
}
