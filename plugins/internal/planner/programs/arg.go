package programs

import (
	"strings"

	"github.com/errand/errand/sdk"
)

// Arg is a word of a command after expansion.
type Arg struct {
	sdk.Word
	// Sketch is an unknown word with [Gap] for each part that is not known.
	Sketch string
	// Numeric says that an unknown word is made of whole numbers.
	Numeric bool
	// Counted says the same of what follows its prefix, as in -j$(nproc).
	Counted bool
	// Globbed says that the word is a glob's match, so that its place among the
	// other matches depends on the locale and on the disk at run time.
	Globbed bool
	// Pipe says that the word names the pipe of a process substitution.
	Pipe bool
}

// Gap stands in a sketch for text that is not known. Read as shell, it is unknown again.
const Gap = "${_}"

// Known returns the word with the given value.
func Known(text string) Arg { return Arg{Word: sdk.Word{Text: text}} }

// Unknown returns any number of unknown words, shown as text.
func Unknown(text string) Arg { return Arg{Word: sdk.Word{Text: text, Unknown: true}, Sketch: Gap} }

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
	if name, value, ok = strings.Cut(a.Start(), "="); a.Unknown {
		value = ""
	}
	return name, value, ok
}

// Splits reports whether the word may become any number of words.
func (a Arg) Splits() bool { return a.Unknown && !a.Single }

// MayBeOption reports whether an unknown word could turn out to be an option.
func (a Arg) MayBeOption() bool {
	return a.Unknown && !a.Numeric && (a.Prefix == "" || a.Prefix[0] == '-')
}

// Guess is the word's value, with gaps if it is unknown.
func (a Arg) Guess() string {
	if a.Unknown {
		return a.Sketch
	}
	return a.Text
}

// From returns the word without the first n bytes of its [Arg.Start].
func (a Arg) From(n int) Arg {
	if !a.Unknown {
		a.Text = a.Text[n:]
		return a
	}
	a.Sketch = strings.TrimPrefix(a.Sketch, a.Prefix[:n])
	a.Prefix = a.Prefix[n:]
	return a
}

// Joined returns the words as one, with spaces between them, as eval joins them.
func Joined(args []Arg) Arg {
	var out Arg
	texts, guesses := make([]string, len(args)), make([]string, len(args))
	for i, arg := range args {
		texts[i], guesses[i] = arg.Text, arg.Guess()
		out.Unknown = out.Unknown || arg.Unknown
	}
	out.Text, out.Sketch = strings.Join(texts, " "), strings.Join(guesses, " ")
	return out
}

// filledIn returns the word as it is once a program has replaced placeholder in it.
func (a Arg) filledIn(placeholder string) Arg {
	guess := a.Guess()
	at := strings.Index(guess, placeholder)
	if at < 0 {
		return a
	}
	a.Single = !a.Splits()
	a.Prefix = a.Start()[:min(at, len(a.Start()))]
	a.Numeric, a.Counted = false, false
	a.Unknown, a.Sketch = true, strings.ReplaceAll(guess, placeholder, Gap)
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

// Brief shortens text for use in a reason.
func Brief(text string) string {
	const limit = 60
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "..."
}
