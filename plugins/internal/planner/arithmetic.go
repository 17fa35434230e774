package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// arithmetic plans an expression, in which Bash evaluates the value of a
// variable as another expression, and a subscript in that as code.
func (p *planner) arithmetic(expr syntax.ArithmExpr, at syntax.Pos, s *state) {
	if expr == nil {
		return
	}
	if p.depth >= maxDepth {
		p.tooDeep(at, s)
		return
	}
	p.depth++
	switch expr := expr.(type) {
	case *syntax.Word:
		p.operand(expr, s)
		p.mayAbortLine(s)
	case *syntax.ParenArithm:
		p.arithmetic(expr.X, at, s)
	case *syntax.UnaryArithm:
		p.arithmetic(expr.X, at, s)
		if expr.Op == syntax.Inc || expr.Op == syntax.Dec {
			p.arithmeticTarget(expr.X, s)
		}
	case *syntax.BinaryArithm:
		p.arithmetic(expr.X, at, s)
		p.arithmetic(expr.Y, at, s)
		if op := expr.Op.String(); strings.HasSuffix(op, "=") && !slices.Contains([]string{"==", "!=", "<=", ">="}, op) {
			p.arithmeticTarget(expr.X, s)
		}
	default:
		p.unanalyzed("this arithmetic is not followed")
	}
	p.depth--
}

// operand checks that a word of an expression is a number, or a variable that holds one.
func (p *planner) operand(word *syntax.Word, s *state) {
	a := p.scalar(word, s)
	text := strings.TrimPrefix(a.Text, "-")
	switch {
	case a.Unknown && a.Numeric:
	case a.Unknown:
		p.unanalyzed("arithmetic on %s, which is not known to be a number, can run code", a.Text)
	case syntax.ValidName(text):
		if v := p.lookup(s, text); !v.safeInArithmetic() {
			p.unanalyzed("arithmetic on %s, which is not known to be a number, can run code", text)
			p.scanSubstitutions(v.text, s)
		}
	case text != "" && (text[0] < '0' || text[0] > '9' || !syntax.ValidName("a"+strings.Replace(text, "#", "", 1))):
		p.unanalyzedText(a.Text, s, "arithmetic on %s can run code")
	}
}

func (p *planner) arithmeticTarget(expr syntax.ArithmExpr, s *state) {
	word, ok := expr.(*syntax.Word)
	if !ok || !syntax.ValidName(word.Lit()) {
		p.unanalyzed("arithmetic assigns to a variable that is not known")
		return
	}
	p.assignable(word.Lit())
	p.mayAssign(word.Lit(), someNumber, s)
	p.mayAbortLine(s)
}
