package syntax

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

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
	// body marks the brace of a block that spans lines.
	body bool
}

func (n *nesting) advance(tokens hclsyntax.Tokens, i int) {
	switch tokens[i].Type {
	case hclsyntax.TokenOBrace:
		n.push(hclsyntax.TokenCBrace)
		n.open[len(n.open)-1].body = opensBody(tokens, i)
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
		n.pop(tokens, i)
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
	n.open = append(n.open, level{closer: closer, operators: n.operators})
	n.operators = 0
	n.depth++
}

// pop closes a level only where the parser surely does. In recovering from an
// error it can skip a closing brace, and go on ever deeper in a file that looks flat.
func (n *nesting) pop(tokens hclsyntax.Tokens, i int) {
	last := len(n.open) - 1
	if last < 0 || n.open[last].closer != tokens[i].Type {
		n.depth++
		return
	}
	if n.open[last].body && !followsWholeLine(tokens[:i]) {
		return
	}
	n.depth -= n.operators + 1
	n.operators = n.open[last].operators
	n.open = n.open[:last]
}

func opensBody(tokens hclsyntax.Tokens, i int) bool {
	if i == 0 || tokens[i-1].Type != hclsyntax.TokenIdent && tokens[i-1].Type != hclsyntax.TokenCQuote {
		return false
	}
	next := slices.IndexFunc(tokens[i+1:], func(t hclsyntax.Token) bool { return t.Type != hclsyntax.TokenComment || endsLine(t) })
	return endsLine(tokens[i+1+next])
}

// followsWholeLine reports whether tokens end in a line break after something that needs no more.
func followsWholeLine(tokens hclsyntax.Tokens) bool {
	broken := false
	for _, token := range slices.Backward(tokens) {
		switch token.Type {
		case hclsyntax.TokenNewline, hclsyntax.TokenComment:
			broken = broken || endsLine(token)
		case hclsyntax.TokenOBrace, hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen,
			hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc, hclsyntax.TokenIdent, hclsyntax.TokenNumberLit:
			return broken
		default:
			return false
		}
	}
	return false
}

func endsLine(token hclsyntax.Token) bool {
	return bytes.HasSuffix(token.Bytes, []byte("\n"))
}
