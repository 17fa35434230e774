package planner

import (
	"strings"

	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// field is one word in the making.
type field struct {
	text []byte
	// active lists the places in text of the glob characters that are not quoted.
	active []int
	// wild says that the field may be a glob.
	wild bool
	// kept says that it is a word even if it is empty, as "" is.
	kept bool
}

// pattern returns the field as a glob, with backslashes for its quotes.
func (f *field) pattern() string {
	var out strings.Builder
	active := f.active
	for i, c := range f.text {
		if len(active) > 0 && active[0] == i {
			active = active[1:]
		} else if isGlobSyntax(c) || c == '\\' {
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

func isGlobSyntax(c byte) bool { return strings.IndexByte("*?[]!^-", c) >= 0 }

// builder puts the parts of a word together.
type builder struct {
	// splits says that what is not quoted is split into words and globbed.
	splits bool
	// braced says that the word is one of those that braces made.
	braced  bool
	done    []field
	current field

	// Once a part is unknown, the text is a template that starts with prefix.
	unknown bool
	prefix  string
	// several says that the word may become any number of words.
	several bool
	// nonNumeric says that some part after the prefix is not a number.
	nonNumeric bool
	// textPrefix says the same of the prefix.
	textPrefix bool
	// arbitrary says that some unknown part is not inert.
	arbitrary bool
	pipe      bool
}

func (b *builder) quoted(text string) {
	b.current.text, b.current.kept = append(b.current.text, text...), true
	b.nonNumeric = b.nonNumeric || text != "" && !isNumber(text)
}

// unquoted adds source text, in which a backslash quotes the next character.
func (b *builder) unquoted(text string) {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) {
			i++
			if text[i] != '\n' {
				b.quoted(text[i : i+1])
			}
		} else {
			b.bare(text[i])
		}
	}
}

func (b *builder) bare(c byte) {
	f := &b.current
	if b.splits && isGlobSyntax(c) {
		f.active, f.wild = append(f.active, len(f.text)), f.wild || c == '*' || c == '?' || c == '['
	}
	f.text, f.kept = append(f.text, c), true
	b.nonNumeric = b.nonNumeric || c < '0' || c > '9'
}

// expanded adds the result of an expansion.
func (b *builder) expanded(v value, quoted bool) {
	const maxWord = 1 << 20
	switch {
	case !v.known || len(b.current.text) > maxWord || len(b.done) > maxBraces:
		b.unknownPart(v, quoted)
	case quoted || !b.splits:
		b.quoted(v.text)
	case strings.Contains(v.text, `\`):
		b.unknownPart(value{}, false) // whether it quotes a glob depends on Bash's version
	default:
		for i := range len(v.text) {
			if c := v.text[i]; c != ' ' && c != '\t' && c != '\n' {
				b.bare(c)
				continue
			}
			b.several, b.nonNumeric, b.arbitrary = true, true, true
			if b.current.kept {
				b.done, b.current = append(b.done, b.current), field{}
			}
		}
	}
}

// unknownPart adds a part that is not known.
func (b *builder) unknownPart(v value, single bool) {
	if !b.unknown {
		b.unknown, b.prefix = true, string(b.current.text)
		b.textPrefix, b.nonNumeric = b.nonNumeric, false
	}
	if v.list && (single || !b.splits) {
		v = value{}
	}
	// A number holds no blank, so a word that has text before it is not split.
	b.several = b.several || !single && b.splits && (!v.numeric || v.list || !b.current.kept)
	b.nonNumeric = b.nonNumeric || !v.numeric
	b.arbitrary = b.arbitrary || !v.inert
	b.current.text = append(b.current.text, programs.Placeholder...)
}

// looksAssigned reports whether the word, continued by text, may be NAME=value.
func (b *builder) looksAssigned(text string) bool {
	return strings.Contains(text, "=") || strings.Contains(string(b.current.text[:min(len(b.current.text), maxValue)]), "=")
}

func (b *builder) finish() []field {
	if b.current.kept {
		return append(b.done, b.current)
	}
	return b.done
}

func (b *builder) unknownArg(source string) arg {
	a := arg{Word: sdk.Word{Text: source, Unknown: true}, Template: string(b.current.text), Numeric: !b.nonNumeric && !b.textPrefix}
	// Between several words, the known text after an unknown part could be an option.
	a.Inert = !b.arbitrary && !b.current.wild && (!b.several || strings.Count(a.Template, programs.Placeholder) == 1)
	if !b.several && !b.current.wild {
		a.Single, a.Prefix, a.NumericSuffix = true, b.prefix, !b.nonNumeric
		a.Pipe = b.pipe && a.Template == pipePrefix+programs.Placeholder
	}
	return a
}
