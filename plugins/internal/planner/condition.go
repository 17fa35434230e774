package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// test plans test and [, whose -v evaluates a subscript as code.
func (p *planner) test(args []arg, s *state) {
	run, operands := programs.Run(args, false), args[1:]
	if args[0].Text == "[" {
		if last := len(operands) - 1; last >= 0 && operands[last].Is("]") {
			operands = operands[:last]
		}
		run.Written, run.Words = run.Words, programs.Run(append([]arg{programs.Known("test")}, operands...), false).Words
	}
	p.Add(run)
	for i, operand := range operands {
		switch {
		case operand.Splits() && !operand.Numeric:
			p.unanalyzed("%s is not quoted, so test could take part of it as code", operand.Text)
		case i+1 < len(operands) && (operand.Is("-v") || operand.MayBeOption()):
			if next := operands[i+1]; next.Unknown && !next.Numeric || strings.Contains(next.Text, "[") {
				p.validName(next, s)
			}
		}
	}
}

// condition plans the inside of [[ ]].
func (p *planner) condition(expr syntax.TestExpr, s *state) {
	if p.depth >= maxDepth {
		p.tooDeep(syntax.Pos{}, s)
		return
	}
	p.depth++
	defer func() { p.depth-- }()
	switch expr := expr.(type) {
	case *syntax.Word:
		p.scalar(expr, s)
	case *syntax.ParenTest:
		p.condition(expr.X, s)
	case *syntax.UnaryTest:
		if word, ok := expr.X.(*syntax.Word); ok && (expr.Op == syntax.TsVarSet || expr.Op == syntax.TsRefVar) {
			p.validName(p.scalar(word, s), s)
			return
		}
		p.condition(expr.X, s)
	case *syntax.BinaryTest:
		for _, side := range [...]syntax.TestExpr{expr.X, expr.Y} {
			word, ok := side.(*syntax.Word)
			if ok && slices.Contains([]syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}, expr.Op) {
				p.operand(word, s)
				p.mayAbortLine(s)
			} else {
				p.condition(side, s)
			}
		}
	}
}
