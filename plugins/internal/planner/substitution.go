package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// substitution plans $(...) and `...`, and returns what is known of the output.
func (p *planner) substitution(subst *syntax.CmdSubst, s *state) value {
	switch source := p.text(subst); {
	case subst.TempFile || subst.ReplyVar:
		p.unanalyzed("%s depends on the version of Bash", source)
	case subst.Backquotes && (len(source) < 2 || strings.ContainsAny(source[1:len(source)-1], "`\\")):
		// Bash finds the end first, and takes a layer of backslashes off before it parses.
		p.distrust(source, s, "Bash may read the backslashes or backquotes in %s differently; use $(...)")
	}
	p.substitute(subst.Stmts, subst.Right, s, subst.Backquotes, false)
	if len(subst.Stmts) != 1 || p.hurried() {
		return value{}
	}
	return p.output(subst.Stmts[0], s)
}

// substitute plans the commands of a substitution. Those of >(...) read a pipe.
func (p *planner) substitute(stmts []*syntax.Stmt, end syntax.Pos, s *state, backquotes, piped bool) {
	input := p.input
	p.input = programs.Input{Data: piped}
	p.subshell(func() {
		p.shell.substitution = end
		p.shell.fragile = p.shell.fragile || backquotes || len(stmts) != 1 || !isPipeline(stmts[0])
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
		if words[i], ok = plainText(word); !ok || strings.Contains(words[i], " ") {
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
		// What ran before may have made a repository, or removed one.
		_, moved := p.getenv("GIT_DIR")
		if top, ok := p.disk.Repository(s.dir()); ok && !moved && !p.unsettled {
			return knownValue(top)
		}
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
