package planner

import (
	"strings"
	"sync"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// maxParsed bounds the text that is parsed in all, nested scripts included.
const maxParsed = 3 << 20

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Script implements [programs.Planner].
func (p *planner) Script(name string, text arg, dir string) {
	if text.Unknown {
		p.unanalyzed("the commands in %s are not known", text.Text)
	}
	posix := name == "sh" || name == "dash" || name == "ash"
	if !posix && name != "bash" {
		p.unanalyzed("the syntax of the shell %s is not known", name)
	}
	p.interpret(text.TextOrTemplate(), posix, state{dirs: []string{dir}})
}

// interpret plans shell text that starts in the given state.
func (p *planner) interpret(source string, posix bool, s state) {
	p.parsed += len(source)
	if p.started >= maxStarted || p.parsed > maxParsed {
		p.unanalyzed("commands are nested too deeply to follow")
		p.scanForCommands(source, s.dir())
		return
	}
	outer := p.shell
	p.shell = &shell{source: p.readable(source), posix: posix}
	p.started++
	defer func() { p.shell, p.started = outer, p.started-1 }()

	stmts, rest := p.parse()
	for _, stmt := range stmts {
		if p.shell.aborted != nil {
			s = p.join(s, *p.shell.aborted)
			if p.startsLine(stmt) {
				p.shell.aborted = nil
			}
		}
		s = p.after(p.statement(stmt, s))
	}
	p.scanForCommands(rest, s.dir())
}

func (p *planner) startsLine(stmt *syntax.Stmt) bool {
	before := strings.TrimRight(p.shell.source[:min(int(stmt.Position.Offset()), len(p.shell.source))], " \t")
	return strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\\\n")
}

// parse returns the statements that parse, and the text from which none does.
func (p *planner) parse() (stmts []*syntax.Stmt, rest string) {
	source := p.shell.source
	parser := parsers.Get().(*syntax.Parser)
	seen := map[string]bool{}
	for stmt, err := range parser.StmtsSeq(strings.NewReader(source)) {
		if err != nil {
			p.unanalyzed("the command does not parse: %s", err.Error())
			if len(stmts) > 0 {
				source = source[min(int(stmts[len(stmts)-1].Position.Offset()), len(source)):]
			}
			return stmts, source
		}
		// Past the limit only programs are looked for, and a repeat shows no new one.
		if _, simple := stmt.Cmd.(*syntax.CallExpr); len(stmts) > maxSteps && simple && len(stmt.Redirs) == 0 {
			text := p.text(stmt)
			if seen[text] {
				continue
			}
			seen[text] = true
		}
		stmts = append(stmts, stmt)
	}
	// A parser holds on to the text that it has read, so only one of a short text is reused.
	if len(source) <= maxValue {
		parsers.Put(parser)
	}
	if p.shell.posix && p.effects.reasons == 0 {
		if _, err := syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(source), ""); err != nil {
			p.unanalyzed("the command is not plain sh: %s", err.Error())
		}
	}
	return stmts, ""
}

// readable returns source without the characters that the parser and Bash read
// differently. To Bash they are ordinary, so an ordinary one takes their place.
func (p *planner) readable(source string) string {
	if strings.Contains(source, "\\\n") {
		for _, split := range [...]string{"$\\\n", "<\\\n", ">\\\n", "(\\\n", ")\\\n)", "\\\\\\\n"} {
			if strings.Contains(source, split) {
				p.unanalyzed("a line is continued inside an operator")
			}
		}
	}
	for i := 1; i < len(source); i++ {
		if c := source[i]; source[i-1] >= utf8.RuneSelf && (c == '\\' || c == '|' || c == '`') {
			p.hazards.multibyteBeforeSyntax = true
		}
	}
	control := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || r == 0x7f }
	if !strings.ContainsFunc(source, control) && utf8.ValidString(source) {
		return source
	}
	p.unanalyzed("the command holds a control character, such as a carriage return, or is not UTF-8")
	return strings.Map(func(r rune) rune {
		if control(r) {
			return utf8.RuneError
		}
		return r
	}, source)
}

// scanForCommands looks for commands in text that cannot be parsed or trusted, by cutting
// it wherever one could start. What it finds is for deny and ask rules alone.
func (p *planner) scanForCommands(text, dir string) {
	const maxWords = 64
	if text == "" || p.speculative || p.scanned > maxParsed {
		return
	}
	p.scanned += len(text)
	started := p.started
	p.speculative, p.started = true, maxStarted/2
	defer func() { p.speculative, p.started = false, started }()
	var args []arg
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		args = args[:0]
		for word := range strings.FieldsSeq(piece) {
			if len(args) == 0 && (syntax.IsKeyword(word) || word == "eval" || word == programs.Placeholder || strings.Contains(word, "=")) {
				continue
			}
			if strings.ContainsAny(word, `'"\`) {
				word = strings.Map(dropQuote, word)
			}
			args = append(args, programs.Known(word))
			if len(args) == maxWords {
				break
			}
		}
		if len(args) > 0 {
			p.spend(len(args))
			p.Start(args, dir)
		}
	}
}

func dropQuote(r rune) rune {
	if r == '\'' || r == '"' || r == '\\' {
		return -1
	}
	return r
}

// unanalyzedText adds an unanalyzed effect for text in which Bash may find commands
// that the parse does not show, and scans the text for them.
func (p *planner) unanalyzedText(text string, s *state, why string) {
	p.unanalyzed(why, text)
	p.scanSubstitutions(text, s)
}

func (p *planner) scanSubstitutions(text string, s *state) {
	if at := strings.IndexAny(text, "(`"); at >= 0 {
		p.scanForCommands(text[at:], s.dir())
	}
}

// text returns a node as it was written.
func (p *planner) text(node syntax.Node) string { return p.between(node.Pos(), node.End()) }

func (p *planner) between(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(p.shell.source))
	return p.shell.source[min(int(from.Offset()), end):end]
}
