package planner

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

func (p *planner) statements(stmts []*syntax.Stmt, s state) outcome {
	out := eitherWay(s)
	for _, stmt := range stmts {
		out = p.statement(stmt, p.after(out))
	}
	return out
}

// statement plans a statement once for each folder that it may run in.
func (p *planner) statement(stmt *syntax.Stmt, s state) outcome {
	if stmt == nil {
		return eitherWay(s)
	}
	if p.depth >= maxDepth {
		p.tooDeep(stmt.Position, &s)
		return eitherWay(s)
	}
	p.depth++
	var out outcome
	if len(s.dirs) == 1 {
		p.spend(1)
		out = p.statementIn(stmt, s)
	} else {
		out = p.statementInEach(stmt, s)
	}
	p.depth--
	return out
}

// statementInEach plans a statement in several folders, and notes the writes that only some of them lead to.
func (p *planner) statementInEach(stmt *syntax.Stmt, s state) (out outcome) {
	outer := p.writtenHere
	writtenFrom := map[string]int{}
	for i := range s.dirs {
		if !p.spend(1) && i > 0 {
			break
		}
		in := s
		in.dirs = s.dirs[i : i+1]
		p.writtenHere = map[string]bool{}
		one := p.statementIn(stmt, in)
		for path := range p.writtenHere {
			writtenFrom[path]++
		}
		if i == 0 {
			out = one
		} else {
			out = p.merge(out, one)
		}
	}
	p.writtenHere = outer
	for path, folders := range writtenFrom {
		if folders < len(s.dirs) {
			p.uncertainWrites[path] = true
		}
	}
	return out
}

// tooDeep gives up on the node that starts at from. Finding its end would need
// the same deep recursion, so all the rest of the text is scanned, once.
func (p *planner) tooDeep(from syntax.Pos, s *state) {
	p.unanalyzed("the command is nested too deeply to follow")
	if !p.shell.scanned {
		p.shell.scanned = true
		p.scanForCommands(p.shell.source[min(int(from.Offset()), len(p.shell.source)):], s.dir())
	}
}

func (p *planner) statementIn(stmt *syntax.Stmt, s state) outcome {
	input := p.input
	var out outcome
	if stmt.Background {
		p.input, p.hazards.concurrent = programs.Input{}, true
		p.subshell(func() { p.redirected(stmt, s) })
		out = eitherWay(s)
	} else {
		out = p.redirected(stmt, s)
		if stmt.Negated {
			out.ok, out.failed = out.failed, out.ok
		}
	}
	p.input = input
	return out
}

// subshell plans something whose changes to the shell end with it.
func (p *planner) subshell(plan func()) {
	outer := p.shell.scope
	p.shell.loop = nil
	plan()
	p.shell.scope = outer
}

// redirected plans a command and its redirections.
func (p *planner) redirected(stmt *syntax.Stmt, s state) outcome {
	if len(stmt.Redirs) == 0 {
		return p.command(stmt.Cmd, s, p.input)
	}
	if _, timed := stmt.Cmd.(*syntax.TimeClause); timed {
		p.unanalyzed("after a redirection, time is a program and not the keyword")
	}
	before := s
	input, mayFail := p.redirects(stmt, &s)
	out := p.command(stmt.Cmd, s, input)
	if _, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		// A simple command's words and assignments may be expanded first.
		if after := p.after(out); !sameVariables(after.variables, before.variables) {
			s.variables = after.variables
			p.redirects(stmt, &s)
			s = p.join(s, before)
		}
	}
	if mayFail {
		out.failed = p.join(out.failed, s)
	}
	return out
}

// command plans a command that gets the given input.
func (p *planner) command(cmd syntax.Command, s state, input programs.Input) outcome {
	if call, ok := cmd.(*syntax.CallExpr); ok {
		return p.simple(call, s, input)
	}
	p.input = input
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return p.chain(cmd, s)
	case *syntax.Block:
		return p.statements(cmd.Stmts, s)
	case *syntax.Subshell:
		p.subshell(func() { p.statements(cmd.Stmts, s) })
	case *syntax.IfClause:
		return p.conditional(cmd, s)
	case *syntax.CaseClause:
		return p.cases(cmd, s)
	case *syntax.WhileClause:
		return p.while(cmd, s)
	case *syntax.ForClause:
		return p.forLoop(cmd, s)
	case *syntax.TimeClause:
		return p.timed(cmd, s)
	case *syntax.DeclClause:
		return p.declaration(cmd, s)
	case *syntax.TestClause:
		p.bashOnly("[[")
		p.condition(cmd.X, &s)
	case *syntax.ArithmCmd:
		p.bashOnly("((")
		p.arithmetic(cmd.X, cmd.Left, &s)
	case *syntax.LetClause:
		p.unanalyzed("let evaluates its arguments as code; use (( ))")
		for _, expr := range cmd.Exprs {
			p.arithmetic(expr, cmd.Let, &s)
		}
	case *syntax.FuncDecl:
		p.unanalyzed("a function can take the place of any program")
		p.subshell(func() { p.statement(cmd.Body, s) })
	case *syntax.CoprocClause:
		p.unanalyzed("coproc is not followed")
		p.subshell(func() { p.statement(cmd.Stmt, s) })
	default:
		p.unanalyzedText(p.text(cmd), &s, "%s is syntax that is not known to be safe")
	}
	return eitherWay(s)
}

// chain plans a && b || c and a | b | c. They nest to the left, however long.
func (p *planner) chain(last *syntax.BinaryCmd, s state) outcome {
	isPipe := func(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }
	links := append(make([]*syntax.BinaryCmd, 0, 8), last)
	for {
		left := links[len(links)-1].X
		next, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(next) != isPipe(last) || left.Negated || left.Background || len(left.Redirs) > 0 {
			break
		}
		links = append(links, next)
	}
	slices.Reverse(links)
	if isPipe(last) {
		p.hazards.concurrent = true
		p.subshell(func() { p.statement(links[0].X, s) })
		for _, link := range links {
			piped := p.outputOf(link.X)
			if _, timed := link.Y.Cmd.(*syntax.TimeClause); timed {
				p.unanalyzed("after a pipe, time is a program and not the keyword; write \\time")
			}
			p.input = programs.Input{Data: true}
			// With |&, error messages come through the pipe too, and they may hold any word.
			if link.Op == syntax.Pipe && readsPipeAlone(link.Y) {
				p.piped = piped
			}
			p.subshell(func() { p.statement(link.Y, s) })
			p.piped = programs.Output{}
		}
		return eitherWay(s)
	}
	out := p.statement(links[0].X, s)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			right := p.statement(link.Y, out.ok)
			out = outcome{right.ok, p.join(out.failed, right.failed)}
		} else {
			right := p.statement(link.Y, out.failed)
			out = outcome{p.join(out.ok, right.ok), right.failed}
		}
	}
	return out
}

func (p *planner) conditional(clause *syntax.IfClause, s state) outcome {
	out := eitherWay(s.unreached())
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return p.merge(out, p.statements(clause.Then, s))
		}
		test := p.statements(clause.Cond, s)
		out, s = p.merge(out, p.statements(clause.Then, test.ok)), test.failed
	}
	return p.merge(out, eitherWay(s))
}

func (p *planner) cases(clause *syntax.CaseClause, s state) outcome {
	p.scalar(clause.Word, &s)
	out := eitherWay(s)
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			p.scalar(pattern, &s)
		}
		branch := p.statements(item.Stmts, s)
		if item.Op != syntax.Break {
			p.bashOnly(item.Op.String())
			s = p.join(s, p.after(branch))
		}
		out = p.merge(out, branch)
	}
	return p.merge(out, eitherWay(s))
}

// timed plans Bash's keyword, which sh takes for the program of that name.
func (p *planner) timed(clause *syntax.TimeClause, s state) outcome {
	p.bashOnly("time")
	p.harmless([]arg{programs.Known("time")})
	if stmt := clause.Stmt; stmt != nil {
		// The parser leaves to the command what Bash takes as more of the keyword.
		for cmd, ok := stmt.Cmd.(*syntax.BinaryCmd); ok; cmd, ok = stmt.Cmd.(*syntax.BinaryCmd) {
			stmt = cmd.X
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			if first := call.Args[0].Lit(); first == "--" || first == "!" || first == "-p" {
				p.unanalyzed("time %s is not followed", first)
				p.scanForCommands(p.between(call.Args[0].End(), call.End()), s.dir())
			}
		}
	}
	return p.statement(clause.Stmt, s)
}
