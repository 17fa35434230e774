package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// substitution plans $(...) and `...`, and returns what is known of the output.
func (p *planner) substitution(subst *syntax.CmdSubst, s *state, quoted bool) value {
	source := p.text(subst)
	switch {
	case subst.TempFile || subst.ReplyVar:
		p.unanalyzed("%s depends on the version of Bash", source)
	case subst.Backquotes && (len(source) < 2 || strings.ContainsAny(source[1:len(source)-1], "`\\")):
		// Bash finds the end first, and takes a layer of backslashes off before it parses.
		p.unanalyzedText(source, s, "Bash may read the backslashes or backquotes in %s differently; use $(...)")
	}
	p.substitute(subst.Stmts, subst.Right, s, subst.Backquotes, false)
	intact := subst.Backquotes || p.intactInOldBash(subst.Left, subst.Right, quoted, s)
	if len(subst.Stmts) != 1 || p.overLimit() || !intact {
		p.printed = programs.Output{}
		return value{}
	}
	p.printed = p.outputOf(subst.Stmts[0])
	if p.printed.Inert {
		return value{inert: true}
	}
	if p.printed.Line != "" {
		return knownValue(p.printed.Line)
	}
	return p.output(subst.Stmts[0], s)
}

// outputOf returns what is known about the output of a statement that has just been planned.
func (p *planner) outputOf(stmt *syntax.Stmt) programs.Output {
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe && len(stmt.Redirs) == 0 {
		stmt = pipe.Y
	}
	if !isPlainCall(stmt) {
		return programs.Output{}
	}
	return p.printed
}

// isPlainCall reports whether a statement is a simple command that sets no
// variable, and redirects nothing but its errors to /dev/null.
func isPlainCall(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	return ok && len(call.Assigns) == 0 && !stmt.Background && !slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool {
		return r.N == nil || r.N.Value != "2" || r.Op != syntax.RdrOut || r.Word.Lit() != "/dev/null"
	})
}

// readsPipeAlone reports whether a statement's program gets all of the pipe
// before it: a substitution among its words could read the start of it first.
func readsPipeAlone(stmt *syntax.Stmt) bool {
	call, ok := stmt.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Assigns) > 0 {
		return false
	}
	for _, r := range stmt.Redirs {
		if strings.HasPrefix(r.Op.String(), "<") || r.N != nil && r.N.Value != "1" && r.N.Value != "2" || !isLiteral(r.Word.Parts) {
			return false
		}
	}
	return !slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return !isLiteral(word.Parts) })
}

// isLiteral reports whether the parts of a word hold no expansion but that of a plain variable.
func isLiteral(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.DblQuoted:
			return !isLiteral(part.Parts)
		case *syntax.ParamExp:
			return !part.Short
		}
		return isExpansion(part)
	})
}

// substitute plans the commands of a substitution. Those of >(...) read a pipe.
func (p *planner) substitute(stmts []*syntax.Stmt, end syntax.Pos, s *state, backquotes, piped bool) {
	input := p.input
	p.input = programs.Input{Data: piped}
	p.subshell(func() {
		p.shell.substitution = end
		p.shell.heredocUnsafe = p.shell.heredocUnsafe || backquotes || len(stmts) != 1 || !isPipeline(stmts[0])
		p.statements(stmts, *s)
	})
	p.input = input
}

// isPipeline reports whether a statement is only simple commands and pipes.
func isPipeline(stmt *syntax.Stmt) bool {
	for {
		pipe, ok := stmt.Cmd.(*syntax.BinaryCmd)
		if !ok {
			_, simple := stmt.Cmd.(*syntax.CallExpr)
			return simple && !stmt.Background
		}
		if _, simple := pipe.Y.Cmd.(*syntax.CallExpr); !simple || pipe.Op != syntax.Pipe {
			return false
		}
		stmt = pipe.X
	}
}

// output knows what a few everyday commands print.
func (p *planner) output(stmt *syntax.Stmt, s *state) value {
	last, piped := stmt, false
	if pipe, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && pipe.Op == syntax.Pipe {
		last, piped = pipe.Y, true
	}
	call, ok := last.Cmd.(*syntax.CallExpr)
	if !ok || stmt.Background || len(call.Assigns) > 0 || len(call.Args) > 4 || len(last.Redirs) > 1 {
		return value{}
	}
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i], ok = plainText(word)
		if !ok || strings.Contains(words[i], " ") {
			return value{}
		}
	}
	command := strings.Join(words, " ")
	if piped || len(last.Redirs) > 0 {
		return p.filterOutput(command, last.Redirs, piped)
	}
	switch command {
	case "pwd":
		return p.lookup(s, "PWD")
	case "git rev-parse --show-toplevel":
		if top, ok := p.repository(s.dir()); ok {
			return knownValue(top)
		}
	case "git branch --show-current", "git rev-parse --abbrev-ref HEAD":
		return p.currentBranch(s.dir())
	case "go env GOPATH", "go env GOMODCACHE":
		return p.goEnv(words[2])
	case "nproc", "date +%s", "id -u", "id -g":
		return someNumber
	}
	if len(words) > 1 && words[0] == "seq" && !slices.ContainsFunc(words[1:], func(word string) bool { return !isNumber(word) }) {
		return someNumbers
	}
	return value{}
}

// filterOutput is output for a command that reads a pipe or has a redirection.
func (p *planner) filterOutput(command string, redirects []*syntax.Redirect, piped bool) value {
	if len(redirects) > 0 && (redirects[0].N != nil || redirects[0].Op != syntax.RdrIn && redirects[0].Op != syntax.Hdoc) {
		return value{}
	}
	switch command {
	case "wc -l", "wc -c", "wc -w":
		return someNumber
	case "cat":
		if piped || redirects[0].Op != syntax.Hdoc {
			break
		}
		if text, ok := literalBody(redirects[0]); ok {
			return knownValue(strings.TrimRight(text, "\n"))
		}
	}
	return value{}
}
