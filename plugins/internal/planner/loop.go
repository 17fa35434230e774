package planner

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxUnrolled is the longest list for which a loop is planned item by item.
const maxUnrolled = 256

// loop collects the states in which break and continue are reached.
type loop struct {
	outer             *loop
	broken, continued *state
}

// inLoop plans a loop, and returns the state after it.
func (p *planner) inLoop(plan func(*loop) state) outcome {
	l := &loop{outer: p.shell.loop}
	p.shell.loop = l
	s := plan(l)
	p.shell.loop = l.outer
	return eitherWay(p.including(s, l.broken))
}

// repeat plans a round of a loop until the state at its start no longer changes, and returns that state.
func (p *planner) repeat(s state, round func(state) state) state {
	for {
		placements, changes := p.disk.Placements(), p.changes
		next := p.join(s, round(s))
		sameDisk := placements == p.disk.Placements() && changes == p.changes
		if p.overLimit() || next.equal(&s) && sameDisk {
			return s
		}
		s = next
	}
}

func (p *planner) body(l *loop, stmts []*syntax.Stmt, s state) state {
	s = p.after(p.statements(stmts, s))
	s, l.continued = p.including(s, l.continued), nil
	return s
}

func (p *planner) while(clause *syntax.WhileClause, s state) outcome {
	return p.inLoop(func(l *loop) state {
		var test outcome
		p.repeat(s, func(s state) state {
			test = p.statements(clause.Cond, s)
			if clause.Until {
				test.ok, test.failed = test.failed, test.ok
			}
			// A continue in the condition may end the loop as well.
			test.failed = p.including(test.failed, l.continued)
			return p.body(l, clause.Do, test.ok)
		})
		return test.failed
	})
}

func (p *planner) forLoop(clause *syntax.ForClause, s state) outcome {
	if clause.Select {
		p.unanalyzed("select is not followed")
	}
	switch header := clause.Loop.(type) {
	case *syntax.WordIter:
		return p.forWords(header, clause.Do, s)
	case *syntax.CStyleLoop:
		p.arithmetic(header.Init, header.Lparen, &s)
		return p.inLoop(func(l *loop) state {
			return p.repeat(s, func(s state) state {
				p.arithmetic(header.Cond, header.Lparen, &s)
				p.collect(&l.broken, s)
				s = p.body(l, clause.Do, s)
				p.arithmetic(header.Post, header.Lparen, &s)
				return s
			})
		})
	}
	p.unanalyzed("this kind of loop is not followed")
	return p.statements(clause.Do, s)
}

func (p *planner) forWords(header *syntax.WordIter, body []*syntax.Stmt, s state) outcome {
	name := header.Name.Value
	p.assignable(name)
	items := p.words(header.Items, &s)
	listed := header.InPos.IsValid()
	return p.inLoop(func(l *loop) state {
		if !listed || len(items) == 0 || len(items) > maxUnrolled || slices.ContainsFunc(items, func(item arg) bool { return item.Unknown }) {
			each := value{numeric: listed && !slices.ContainsFunc(items, func(item arg) bool { return !valueOf(item).numeric })}
			return p.repeat(s, func(s state) state {
				s.set(name, each)
				return p.body(l, body, s)
			})
		}
		for _, item := range items {
			// By the time the loop runs, a glob may match fewer files.
			skipped := s
			s.set(name, knownValue(item.Text))
			s = p.body(l, body, s)
			if item.Globbed {
				s = p.join(s, skipped)
			}
			if p.overLimit() {
				break
			}
		}
		return s
	})
}

// jump plans break and continue.
func (p *planner) jump(args []arg, s state) outcome {
	l := p.shell.loop
	switch {
	case l == nil:
		return eitherWay(s)
	case len(args) > 1:
		for ; l != nil; l = l.outer {
			p.collect(&l.broken, s)
			p.collect(&l.continued, s)
		}
		p.mayAbortLine(&s)
		return eitherWay(s)
	case args[0].Text == "break":
		p.collect(&l.broken, s)
	default:
		p.collect(&l.continued, s)
	}
	return eitherWay(s.unreached())
}

// mayAbortLine notes that an error here would skip the rest of the line.
func (p *planner) mayAbortLine(s *state) { p.collect(&p.shell.aborted, *s) }
