package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

const maxBraces = 1024

// words expands the words of a command as Bash does, and plans the commands in them.
func (p *planner) words(words []*syntax.Word, s *state) []arg {
	const wordsAtEachEnd = 32
	args := make([]arg, 0, min(len(words), maxEffects))
	for i, word := range words {
		before := len(args)
		if text, ok := plainText(word); ok {
			args = append(args, programs.Known(text))
		} else {
			args = p.braces(args, word, s)
		}
		// Past the limit, the words in the middle count only for the commands in them.
		if !p.spend(len(args)-before) && i >= wordsAtEachEnd && i < len(words)-wordsAtEachEnd {
			args = args[:before]
			if i == len(words)-wordsAtEachEnd-1 {
				args = append(args, programs.Unknown("..."))
			}
		}
	}
	return args
}

// plainText returns the value of a word in which nothing is expanded.
func plainText(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		return part.Value, !strings.ContainsAny(part.Value, "\\*?[{~$(`")
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	}
	return "", false
}

// braces appends the expansion of a word, starting with that of {a,b}.
func (p *planner) braces(args []arg, word *syntax.Word, s *state) []arg {
	split := *word
	if !slices.ContainsFunc(word.Parts, opensBrace) {
		return p.fields(args, word, word.Parts, s, false)
	}
	source := p.text(word)
	if len(source) <= maxValue && !p.overLimit() {
		if !syntax.SplitBraces(&split) {
			return p.fields(args, word, word.Parts, s, false)
		}
		p.bashOnly(source)
		if expanded, ok := p.eachBrace(args, word, &split, s); ok {
			return expanded
		}
	}
	p.scalar(word, s)
	// Braces can put together syntax that the parse does not show, as in {$,}(cmd).
	if !safeBraces(split.Parts) || len(source) > maxValue {
		p.unanalyzedText(source, s, "the braces in %s cannot be followed")
	}
	return append(args, programs.Unknown(source))
}

func opensBrace(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "{")
}

func (p *planner) eachBrace(args []arg, word, split *syntax.Word, s *state) ([]arg, bool) {
	if !safeBraces(split.Parts) {
		return nil, false
	}
	count := 0
	for each, err := range expand.BracesSeq(nil, split) {
		count++
		if err != nil || count > maxBraces || !p.spend(len(each.Parts)) {
			return nil, false
		}
		args = p.fields(args, word, each.Parts, s, true)
	}
	return args, true
}

func safeBraces(parts []syntax.WordPart) bool {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if strings.Contains(part.Value, "$") {
				return false
			}
		case *syntax.BraceExp:
			// Between Z and a lie a backslash and a backquote.
			if part.Sequence && (part.Elems[0].Lit() < "a") != (part.Elems[1].Lit() < "a") {
				return false
			}
			if slices.ContainsFunc(part.Elems, func(element *syntax.Word) bool { return !safeBraces(element.Parts) }) {
				return false
			}
		}
	}
	return true
}

// fields appends the words that parts, which come from word, expand to.
func (p *planner) fields(args []arg, word *syntax.Word, parts []syntax.WordPart, s *state, braced bool) []arg {
	b := builder{splits: true, braced: braced}
	p.printed = programs.Output{}
	p.build(&b, parts, s, false)
	if subst, ok := word.Parts[0].(*syntax.CmdSubst); ok && len(word.Parts) == 1 && len(subst.Stmts) == 1 {
		// Bash splits the output into words, and takes each for a glob.
		if names, ok := p.printed.Args(false, `*?[\`); ok {
			return append(args, names...)
		}
	}
	if b.unknown {
		return append(args, b.unknownArg(p.text(word)))
	}
	for _, f := range b.finish() {
		if !f.wild {
			args = append(args, programs.Known(string(f.text)))
		} else {
			args = p.glob(args, f, s)
		}
	}
	return args
}

func (p *planner) glob(args []arg, f field, s *state) []arg {
	text, pattern := string(f.text), f.pattern()
	if strings.Contains(pattern, "[^") || strings.Contains(pattern, "[:") {
		p.bashOnly(text)
	}
	if p.overLimit() {
		return append(args, programs.Unknown(text))
	}
	found, ok := p.disk.Glob(s.dir(), pattern, p.shell.posix || p.opts.OS == "darwin")
	if found.Base != "" {
		p.hazards.globbed = true
		p.Add(sdk.Read(found.Base))
	}
	switch {
	case !ok:
		return append(args, programs.Unknown(text))
	case len(found.Matches) == 0:
		return append(args, programs.Known(text))
	}
	for _, match := range found.Matches {
		a := programs.Known(match)
		a.Globbed = true
		args = append(args, a)
	}
	return args
}

// scalar expands a word that is neither split nor globbed.
func (p *planner) scalar(word *syntax.Word, s *state) arg { return p.whole(word, s, false) }

// assignment expands the value of an assignment, which may be missing.
func (p *planner) assignment(word *syntax.Word, s *state) arg { return p.whole(word, s, true) }

func (p *planner) whole(word *syntax.Word, s *state, assigned bool) arg {
	if word == nil {
		return programs.Known("")
	}
	var b builder
	p.build(&b, word.Parts, s, assigned)
	if b.unknown {
		a := b.unknownArg(p.text(word))
		a.Single = true
		return a
	}
	return programs.Known(string(b.current.text))
}

// build expands the parts of a word that is not in quotes.
func (p *planner) build(b *builder, parts []syntax.WordPart, s *state, assigned bool) {
	for i, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			p.part(b, part, s, false)
			// To Bash, the name in $a{b,c} or in a continued line goes on.
			if param, ok := part.(*syntax.ParamExp); ok && param.Short && continuesName(parts[i+1:]) {
				p.unanalyzedText(p.text(param), s, "the name in %s may be longer than it looks")
			}
			continue
		}
		text := lit.Value
		if strings.Contains(text, "~") {
			text = p.tilde(b, text, i == 0, i == len(parts)-1, assigned || b.looksAssigned(text))
		}
		if hidesCommand(text) {
			p.unanalyzedText(text, s, "Bash may find a command in %s")
		}
		b.unquoted(text)
	}
}

func continuesName(rest []syntax.WordPart) bool {
	if len(rest) == 0 {
		return false
	}
	lit, ok := rest[0].(*syntax.Lit)
	return ok && lit.Value != "" && syntax.ValidName("a"+lit.Value[:1])
}

// hidesCommand reports whether text that the parser took as plain holds a substitution.
func hidesCommand(text string) bool {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '`':
			return true
		case '$', '<', '>':
			if i+1 < len(text) && (text[i+1] == '(' || text[i] == '$' && (text[i+1] == '{' || text[i+1] == '[')) {
				return true
			}
		}
	}
	return false
}

// tilde expands the ~ that starts a word, or the value in a word such as
// of=~/x, and returns the rest of text.
func (p *planner) tilde(b *builder, text string, first, last, assigned bool) string {
	name, rest, ok := strings.Cut(text, "=")
	if first && b.splits && !b.braced && ok && syntax.ValidName(name) && strings.LastIndexByte(rest, '~') == 0 {
		p.bashOnly(text)
		b.unquoted(name + "=")
		text = rest
	}
	if assigned && (strings.Contains(text, "=~") || strings.Contains(text, ":~") || !first && text[0] == '~') {
		b.unknownPart(value{}, true)
	}
	switch {
	case !first || text[0] != '~':
		return text
	case (text == "~" && last || strings.HasPrefix(text, "~/")) && p.home != "" && !p.isHarmless("HOME"):
		b.quoted(p.home)
		return text[1:]
	}
	b.unknownPart(value{}, true) // another user's home, or ~+ and its kin
	return text
}
