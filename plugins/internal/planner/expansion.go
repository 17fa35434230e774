package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// pipePrefix starts the name that Bash gives to a process substitution.
const pipePrefix = "/dev/fd/"

// part expands any part of a word but unquoted text.
func (p *planner) part(b *builder, part syntax.WordPart, s *state, quoted bool) {
	if p.depth >= maxDepth {
		p.tooDeep(part.Pos(), s)
		b.unknownPart(value{}, false)
		return
	}
	p.depth++
	switch part := part.(type) {
	case *syntax.SglQuoted:
		p.singleQuoted(b, part)
	case *syntax.DblQuoted:
		if part.Dollar {
			p.unanalyzed("%s is translated, and the translation is expanded", p.text(part))
		}
		if len(part.Parts) == 0 {
			b.quoted("")
		}
		p.doubleQuoted(b, part.Parts, s, "$`\"\\")
	case *syntax.ParamExp:
		v, several := p.parameter(part, s)
		b.expanded(v, quoted || isAlwaysSet(part))
		b.several = b.several || several
		if !p.spend(len(v.text)/64) && len(v.text) > 64 {
			s.variables, s.incomplete = nil, true
		}
	case *syntax.CmdSubst:
		b.expanded(p.substitution(part, s, quoted), quoted)
	case *syntax.ProcSubst:
		p.substitute(part.Stmts, part.Rparen, s, false, part.Op == syntax.CmdOut)
		p.intactInOldBash(part.OpPos, part.Rparen, false, s)
		p.hazards.concurrent = true
		b.quoted(pipePrefix)
		b.unknownPart(someNumber, true)
		b.pipe = true
	case *syntax.ArithmExp:
		if part.Bracket {
			p.bashOnly("$[")
		}
		p.arithmetic(part.X, part.Left, s)
		b.unknownPart(someNumber, true)
	default:
		p.unanalyzedText(p.text(part), s, "%s is syntax that is not known to be safe")
		b.unknownPart(value{}, false)
	}
	p.depth--
}

func isAlwaysSet(param *syntax.ParamExp) bool {
	return param.Length || param.Short && param.Param != nil && strings.Contains("?$#", param.Param.Value)
}

// doubleQuoted expands text in which a backslash quotes only the given characters.
func (p *planner) doubleQuoted(b *builder, parts []syntax.WordPart, s *state, escapes string) {
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			p.part(b, part, s, true)
			if param, ok := part.(*syntax.ParamExp); ok && param.Short && continuesName(parts[i+1:]) && syntax.ValidName(param.Param.Value) {
				p.unanalyzedText(p.text(param), s, "the name in %s may be longer than it looks")
			}
			continue
		}
		for text := lit.Value; ; {
			before, after, found := strings.Cut(text, `\`)
			if strings.Contains(before, "`") || strings.Contains(before, "$(") || strings.Contains(before, "${") || strings.Contains(before, "$[") {
				p.unanalyzedText(before, s, "Bash may find a command in %s")
			}
			b.quoted(before)
			if !found {
				break
			}
			text = after
			switch {
			case after != "" && after[0] == '\n':
				text = after[1:]
			case after != "" && strings.Contains(escapes, after[:1]):
				b.quoted(after[:1])
				text = after[1:]
			default:
				b.quoted(`\`)
			}
		}
	}
}

func (p *planner) singleQuoted(b *builder, part *syntax.SglQuoted) {
	if !part.Dollar {
		b.quoted(part.Value)
		return
	}
	p.bashOnly("$'...'")
	text, ok := ansiC(part.Value)
	b.quoted(text)
	if !ok {
		b.unknownPart(value{}, true)
	}
}

// ansiC decodes the inside of $'...', up to any escape that depends on the locale or ends the string.
func ansiC(text string) (string, bool) {
	const names, meanings = `abeEfnrtv\'"?`, "\a\b\x1b\x1b\f\n\r\t\v\\'\"?"
	var out []byte
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' || i+1 == len(text) {
			out = append(out, text[i])
			continue
		}
		i++
		if at := strings.IndexByte(names, text[i]); at >= 0 {
			out = append(out, meanings[at])
			continue
		}
		digits, width := "01234567", 3
		if text[i] == 'x' {
			digits, width, i = "0123456789abcdef", 2, i+1
		}
		code := 0
		for ; width > 0 && i < len(text); width, i = width-1, i+1 {
			digit := strings.Index(digits, strings.ToLower(text[i:i+1]))
			if digit < 0 {
				break
			}
			code = code*len(digits) + digit
		}
		if code < 2 || code >= 0x7f {
			return string(out), false
		}
		out, i = append(out, byte(code)), i-1
	}
	return string(out), true
}

// parameter plans $name and ${name...}. It also reports whether the result is
// a list, which is several words even in quotes.
func (p *planner) parameter(param *syntax.ParamExp, s *state) (v value, several bool) {
	if param.Param == nil || param.Excl || param.Names != 0 || param.Width || param.Exp != nil && param.Exp.Op == syntax.OtherParamOps {
		p.unanalyzedText(p.text(param), s, "%s can evaluate a variable's value as code")
		return value{}, true
	}
	name := param.Param.Value
	v, several = p.lookup(s, name), name == "@"
	if !param.Short && strings.Contains(p.text(param), "\\\n") {
		p.unanalyzed("a line is continued inside %s", p.text(param))
	}
	if param.Index == nil && param.Slice == nil && param.Repl == nil && param.Exp == nil && !param.Length {
		return v, several
	}
	p.mayAbortLine(s)
	if index, ok := param.Index.(*syntax.Word); ok && (index.Lit() == "@" || index.Lit() == "*") {
		several = true
	} else {
		p.arithmetic(param.Index, param.Dollar, s)
	}
	switch {
	case param.Slice != nil:
		p.arithmetic(param.Slice.Offset, param.Dollar, s)
		p.arithmetic(param.Slice.Length, param.Dollar, s)
	case param.Repl != nil:
		p.modifier(param.Repl.Orig, s)
		several = p.modifier(param.Repl.With, s).Splits() || several
	case param.Exp != nil:
		word := p.modifier(param.Exp.Word, s)
		several = several || word.Splits()
		switch param.Exp.Op {
		case syntax.AssignUnset, syntax.AssignUnsetOrNull:
			p.assignable(name)
			p.mayAssign(name, valueOf(word), s)
			p.mayAbortLine(s)
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull:
			return value{numeric: v.safeInArithmetic() && valueOf(word).numeric}, several
		}
	case param.Length:
		return someNumber, false
	default:
		return value{numeric: name == "PIPESTATUS" && !several}, several
	}
	return value{}, several
}

// modifier plans the word in ${name:-word} and its kin. What quotes mean there
// depends on the operator and on the quotes around it, and the parser has one answer.
func (p *planner) modifier(word *syntax.Word, s *state) arg {
	if word == nil {
		return p.scalar(nil, s)
	}
	if slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			return part.Dollar || strings.ContainsAny(part.Value, "$`\"\\{}()")
		case *syntax.Lit:
			return strings.ContainsAny(part.Value, "'\"{(")
		case *syntax.DblQuoted:
			return strings.ContainsAny(p.text(part), "\\'(`")
		}
		return false
	}) {
		p.unanalyzedText(p.text(word), s, "Bash may read the quotes or brackets in %s differently")
	}
	var b builder
	p.build(&b, word.Parts, s, false)
	if !b.unknown && isNumber(string(b.current.text)) && word.Lit() != "" {
		return p.scalar(word, s)
	}
	a := programs.Unknown("")
	a.Single = !b.several
	return a
}
