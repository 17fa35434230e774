package planner

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// redirects plans a statement's redirections. It returns the command's input,
// and whether one of them may fail, in which case the command does not run.
func (p *planner) redirects(stmt *syntax.Stmt, s *state) (input programs.Input, mayFail bool) {
	input = p.input
	for _, r := range stmt.Redirs {
		reads := strings.HasPrefix(r.Op.String(), "<")
		fd := "1"
		if r.N != nil {
			fd = r.N.Value
		} else if reads {
			fd = "0"
		}
		if len(fd) != 1 {
			p.unanalyzed("the descriptor %s is not followed", fd)
		}
		if p.followsElement(r) {
			p.unanalyzed("{name[...]} before a redirection stores a descriptor, and the subscript would run as code")
		}
		var given programs.Input
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			body := p.hereDocument(r, s)
			given, mayFail = programs.Input{Data: true, Text: &body}, true
		case syntax.WordHdoc:
			body := p.scalar(r.Word, s)
			given, mayFail = programs.Input{Data: true, Text: &body}, true
		default:
			p.hazards.descriptorsSwapped = p.hazards.descriptorsSwapped || reads != (fd == "0")
			for i, target := range p.targets(r.Word, s) {
				// Only once for a statement, since all of its words are then looked at.
				if r.Op == syntax.AppOut && fd == "1" && r == stmt.Redirs[0] && i == 0 {
					p.appending = stmt.Cmd
				}
				given.Data = p.redirect(r, target, s)
				p.appending = nil
				mayFail = mayFail || !target.Is("/dev/null") && (r.Op != syntax.DplOut || !target.Is("1") && !target.Is("2"))
			}
			mayFail = mayFail || r.Word.Lit() == "" || strings.ContainsAny(r.Word.Lit(), "{*?[")
		}
		if fd == "0" {
			input = given
		}
	}
	return input, mayFail
}

// followsElement finds {name[...]}>file, which the parser takes for an argument
// and a redirection if the subscript holds quotes or an expansion.
func (p *planner) followsElement(r *syntax.Redirect) bool {
	before := p.between(syntax.Pos{}, r.OpPos)
	for _, end := range [...]string{"}", "]"} {
		for strings.HasSuffix(before, "\\\n") {
			before = before[:len(before)-2]
		}
		if !strings.HasSuffix(before, end) {
			return false
		}
		before = strings.TrimSuffix(before, end)
	}
	return true
}

// targets expands the word of a redirection. Unlike Bash, sh neither splits nor globs it.
func (p *planner) targets(word *syntax.Word, s *state) []arg {
	if p.shell.posix {
		if strings.Contains(p.text(word), "{") {
			p.bashOnly(p.text(word))
		}
		return []arg{p.scalar(word, s)}
	}
	targets := p.words([]*syntax.Word{word}, s)
	// With no match left by then, a glob stands for itself.
	if len(targets) > 0 && targets[0].Globbed {
		p.unanalyzed("the glob %s stands for a file that is not known", p.text(word))
	}
	return targets
}

// redirect plans the opening of one target, and reports whether it has data to read.
func (p *planner) redirect(r *syntax.Redirect, target arg, s *state) bool {
	if r.Op == syntax.DplIn || r.Op == syntax.DplOut {
		if !target.Unknown && (target.Text == "-" || isNumber(strings.TrimSuffix(target.Text, "-"))) {
			p.hazards.descriptorsSwapped = p.hazards.descriptorsSwapped || r.Op == syntax.DplIn || target.Text != "1" && target.Text != "2"
			return false
		}
		// Otherwise >&name writes a file, and Bash expands the name a second time.
		if target.Unknown || p.shell.posix || r.Op == syntax.DplIn || strings.HasPrefix(target.Text, "-") || strings.HasSuffix(target.Text, "-") ||
			strings.ContainsAny(target.Text, "$`\\'\"*?[{~(<> \t\n") {
			p.unanalyzedText(target.Text, s, "the redirection to &%s is not followed")
		}
	}
	switch {
	case target.Pipe:
		return true
	case target.Unknown:
		p.unanalyzed("%s stands for a file that is not known", target.Text)
		return false
	case target.Text == "":
		return false
	case strings.HasPrefix(target.Text, "/dev/tcp/") || strings.HasPrefix(target.Text, "/dev/udp/"):
		p.unanalyzed("%s is a network connection", target.Text)
		return false
	}
	path := disk.Join(s.dir(), target.Text)
	if r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut {
		p.access(sdk.Read(path))
	}
	if r.Op != syntax.RdrIn && r.Op != syntax.DplIn {
		p.access(sdk.Write(path))
		return false
	}
	info := p.disk.Stat(path)
	return info != nil && info.Mode().IsRegular()
}

// hereDocument plans the expansions in a here-document, and returns its text.
func (p *planner) hereDocument(r *syntax.Redirect, s *state) arg {
	end, quoted, ok := delimiter(r.Word)
	if !ok {
		p.unanalyzed("Bash may end the here-document %s elsewhere", p.text(r.Word))
	}
	if p.shell.heredocUnsafe {
		p.unanalyzed("Bash may misread the here-document %s, which is in backquotes or in a substitution of several commands", p.text(r.Word))
	}
	if r.Hdoc == nil {
		return programs.Known("")
	}
	if rest, early := p.endsEarly(r, end, quoted); early {
		p.unanalyzed("Bash may end the here-document %s elsewhere", p.text(r.Word))
		p.scanForCommands(rest, s.dir())
	}
	if text, ok := literalBody(r); ok {
		return programs.Known(text)
	}
	var b builder
	p.doubleQuoted(&b, r.Hdoc.Parts, s, "$`\\")
	if b.unknown {
		return b.unknownArg("the here-document")
	}
	return programs.Known(string(b.current.text))
}

// endsEarly looks through a here-document, line by line as Bash does, for an
// end that the parser has passed. It returns what follows.
func (p *planner) endsEarly(r *syntax.Redirect, end string, quoted bool) (rest string, early bool) {
	if !r.ClosePos.IsValid() {
		return "", true
	}
	rest = p.between(r.Hdoc.Pos(), r.ClosePos)
	// In $(cat <<E), a shell may end it with the substitution and run the lines after.
	if p.shell.substitution.IsValid() && r.ClosePos.After(p.shell.substitution) {
		return rest, true
	}
	if !quoted {
		// The parser's positions leave out a continuation at the start.
		if start := int(r.Hdoc.Pos().Offset()); strings.HasSuffix(p.shell.source[:min(start, len(p.shell.source))], "\\\n") ||
			strings.HasSuffix(strings.TrimRight(rest, "\t"), "\\\n") {
			return rest, true
		}
		rest = strings.NewReplacer(`\\`, `\\`, "\\\n", "").Replace(rest)
	}
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		if r.Op == syntax.DashHdoc {
			line = strings.TrimLeft(line, "\t")
		}
		// Inside $(...), a line such as `EOF)` ends it too.
		if tail, ok := strings.CutPrefix(line, end); ok && (tail == "" || p.shell.substitution.IsValid() && strings.Contains(tail, ")")) {
			return tail + "\n" + rest, true
		}
	}
	return "", false
}

// delimiter returns the line that ends a here-document, if it is written in one of the usual ways.
func delimiter(word *syntax.Word) (end string, quoted, ok bool) {
	if len(word.Parts) != 1 {
		return "", false, false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		end, quoted = strings.CutPrefix(part.Value, `\`)
	case *syntax.SglQuoted:
		if !part.Dollar {
			end, quoted = part.Value, true
		}
	case *syntax.DblQuoted:
		if !part.Dollar {
			end, quoted = (&syntax.Word{Parts: part.Parts}).Lit(), true
		}
	}
	return end, quoted, end != "" && !strings.ContainsAny(end, "\\$`'\"()\t\n")
}

// literalBody returns the text of a here-document in which nothing is expanded.
func literalBody(r *syntax.Redirect) (string, bool) {
	if r.Hdoc == nil {
		return "", true
	}
	_, quoted, _ := delimiter(r.Word)
	text := r.Hdoc.Lit()
	return text, quoted || text != "" && !strings.ContainsAny(text, "\\$`")
}
