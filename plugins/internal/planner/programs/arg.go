package programs

import (
	"strings"

	"github.com/errand/errand/sdk"
)

// Arg is a word of a command after expansion.
type Arg struct {
	sdk.Word
	// Template is an unknown word with [Placeholder] for each part that is not known.
	Template string
	// Numeric says that an unknown word is made of whole numbers.
	Numeric bool
	// NumericSuffix says the same of what follows its prefix, as in -j$(nproc).
	NumericSuffix bool
	// Inert says that the unknown parts of a word are names such as commit hashes
	// and import paths: no options, no paths of files, and without blanks or quotes.
	Inert bool
	// Globbed says that the word is a glob's match, so that its place among the
	// other matches depends on the locale and on the disk at run time.
	Globbed bool
	// Listed says that the word is a name that a program such as find may print.
	Listed bool
	// Optional says that the command may run without this word and the others like it.
	Optional bool
	// Pipe says that the word names the pipe of a process substitution.
	Pipe bool
}

// Placeholder stands in a template for text that is not known. It is a variable
// expansion, so it stays unknown when the template is parsed as a script.
const Placeholder = "${_}"

// Known returns the word with the given value.
func Known(text string) Arg { return Arg{Word: sdk.Word{Text: text}} }

// Unknown returns any number of unknown words, shown as text.
func Unknown(text string) Arg {
	return Arg{Word: sdk.Word{Text: text, Unknown: true}, Template: Placeholder}
}

// Is reports whether the word is known to be text.
func (a Arg) Is(text string) bool { return !a.Unknown && a.Text == text }

// Start is what the word is known to start with.
func (a Arg) Start() string {
	if a.Unknown {
		return a.Prefix
	}
	return a.Text
}

// Assignment takes the word as NAME=value. The value is empty if it is not known.
func (a Arg) Assignment() (name, value string, ok bool) {
	name, value, ok = strings.Cut(a.Start(), "=")
	if a.Unknown {
		value = ""
	}
	return name, value, ok
}

// isOnlyInert reports whether the word is inert, with no known text around it that could make it a path.
func (a Arg) isOnlyInert() bool { return a.Inert && a.Template == Placeholder }

// Splits reports whether the word may become any number of words.
func (a Arg) Splits() bool { return a.Unknown && !a.Single }

// MayBeOption reports whether an unknown word could turn out to be an option.
func (a Arg) MayBeOption() bool {
	if a.Inert {
		return strings.HasPrefix(strings.ReplaceAll(a.Template, Placeholder, ""), "-")
	}
	return a.Unknown && !a.Numeric && (a.Prefix == "" || a.Prefix[0] == '-')
}

// TextOrTemplate returns the value of a known word, and the template of an unknown one.
func (a Arg) TextOrTemplate() string {
	if a.Unknown {
		return a.Template
	}
	return a.Text
}

// From returns the word without the first n bytes of its [Arg.Start].
func (a Arg) From(n int) Arg {
	if !a.Unknown {
		a.Text = a.Text[n:]
		return a
	}
	a.Template = strings.TrimPrefix(a.Template, a.Prefix[:n])
	a.Prefix = a.Prefix[n:]
	return a
}

// Joined returns the words as one, with spaces between them, as eval joins them.
func Joined(args []Arg) Arg {
	var out Arg
	texts, guesses := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		texts[i], guesses[i] = arg.Text, arg.TextOrTemplate()
		out.Unknown = out.Unknown || arg.Unknown
	}
	out.Text, out.Template = strings.Join(texts, " "), strings.Join(guesses, " ")
	return out
}

// filledIn returns the word as it is once a program has replaced placeholder in it.
func (a Arg) filledIn(placeholder string) Arg {
	guess := a.TextOrTemplate()
	at := strings.Index(guess, placeholder)
	if at < 0 {
		return a
	}
	a.Single = !a.Splits()
	a.Prefix = a.Start()[:min(at, len(a.Start()))]
	a.Numeric, a.NumericSuffix, a.Inert = false, false, false
	a.Unknown, a.Template = true, strings.ReplaceAll(guess, placeholder, Placeholder)
	return a
}

// maxWords bounds the words that one run shows.
const maxWords = 4096

// Run is the effect of running args. Words past a limit become one unknown word.
func Run(args []Arg, harmless bool) sdk.Effect {
	words := make([]sdk.Word, min(len(args), maxWords))
	for i := range words {
		words[i] = args[i].Word
	}
	if len(args) > maxWords {
		words[maxWords-1] = Unknown("...").Word
	}
	return sdk.Effect{Kind: sdk.KindRun, Words: words, Harmless: harmless}
}

// MaxQuoted is the most bytes of a command that a reason quotes at a time.
const MaxQuoted = 60
