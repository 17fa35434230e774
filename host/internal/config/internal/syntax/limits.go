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
)

func checkLimits(name string, text []byte) *hcl.Diagnostic {
	if plainlyShallow(text) {
		return nil
	}
	// The parser reports the lexer's errors itself.
	tokens, _ := hclsyntax.LexConfig(text, name, hcl.InitialPos)
	var n nesting
	for i, token := range tokens {
		n.advance(tokens, i)
		if n.depth > maxDepth {
			return errorAt(token.Range, "Nested too deeply",
				fmt.Sprintf("Blocks, brackets, templates and operators may be nested at most %d levels deep.", maxDepth))
		}
		if token.Type == hclsyntax.TokenNumberLit && len(token.Bytes) > maxDigits {
			return errorAt(token.Range, "Number too long", fmt.Sprintf("A number may have at most %d digits.", maxDigits))
		}
	}
	return nil
}

// nesting follows the depth of the tree that the parser would build from a run of tokens.
type nesting struct {
	open  []level
	depth int
	// operators counts those of the expression being read; each is a level of its tree.
	operators int
	// inCondition stays set once there has been one, since a file that has any is refused later.
	inCondition bool
}

type level struct {
	closer hclsyntax.TokenType
	// operators is the count of the enclosing expression.
	operators int
}

func (n *nesting) advance(tokens hclsyntax.Tokens, i int) {
	switch tokens[i].Type {
	case hclsyntax.TokenOBrace:
		n.push(hclsyntax.TokenCBrace)
	case hclsyntax.TokenOParen:
		n.push(hclsyntax.TokenCParen)
	case hclsyntax.TokenOBrack:
		if i > 0 && tokens[i-1].Type == hclsyntax.TokenCBrack {
			n.operate(1) // x[a][b] nests to the left.
		}
		n.push(hclsyntax.TokenCBrack)
	case hclsyntax.TokenTemplateInterp:
		n.push(hclsyntax.TokenTemplateSeqEnd)
	case hclsyntax.TokenTemplateControl:
		// A directive holds all that comes before its end marker.
		switch string(tokens[i+1].Bytes) {
		case "endif", "endfor":
			n.operate(-min(n.operators, 1))
		case "else":
		default:
			n.operate(1)
		}
		n.push(hclsyntax.TokenTemplateSeqEnd)
	case hclsyntax.TokenCBrace, hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenTemplateSeqEnd:
		n.pop(tokens[i].Type)
	case hclsyntax.TokenComma, hclsyntax.TokenEqual:
		n.operate(-n.operators)
	case hclsyntax.TokenColon:
		// Like =, a colon starts an item's value, unless it is part of a condition.
		if !n.inCondition {
			n.operate(-n.operators)
		}
	case hclsyntax.TokenQuestion:
		n.inCondition = true
		n.operate(1)
	case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar,
		hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenDot,
		hclsyntax.TokenAnd, hclsyntax.TokenOr, hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
		hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
		n.operate(1)
	}
}

func (n *nesting) operate(count int) {
	n.operators += count
	n.depth += count
}

func (n *nesting) push(closer hclsyntax.TokenType) {
	n.open = append(n.open, level{closer, n.operators})
	n.operators = 0
	n.depth++
}

func (n *nesting) pop(closer hclsyntax.TokenType) {
	last := len(n.open) - 1
	if last < 0 || n.open[last].closer != closer {
		return
	}
	n.depth -= n.operators + 1
	n.operators = n.open[last].operators
	n.open = n.open[:last]
}

// plainlyShallow proves that a typical file is within the limits, in a small
// fraction of the time that lexing takes. It gives up at any syntax that could
// hide where a string or a comment ends.
func plainlyShallow(text []byte) bool {
	if len(text) > 64<<10 {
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
			if end < 0 {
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
