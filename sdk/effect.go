package sdk

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plan says what a call would do. The zero Plan is a use of the tool.
type Plan struct {
	// Effects are judged one by one, and the call gets the strictest answer.
	Effects []Effect
	// NoEffect says that the call touches nothing but what its own session
	// already has, so that it needs no rule. It is ignored beside Effects.
	NoEffect bool
	// Sandboxed promises that the call runs inside [Execution.Sandbox] or not at all.
	Sandboxed bool
	// Background says that the call's processes go on running after it, at most
	// until the session ends. They keep the call's access to the network.
	Background bool
	// ReadOnly says that the programs which the call runs write no file. History
	// follows the whole workspace around any other call that runs one.
	ReadOnly bool
	// Preview is for the approver. It is wanted only when [Call.WantPreview] is set.
	Preview Preview
	// Variables are those, as NAME=VALUE, that the call's programs get from
	// elsewhere than [Environment]. The host masks the ones that are secrets.
	Variables []string
}

// Effects returns a plan of the given effects.
func Effects(effects ...Effect) Plan { return Plan{Effects: effects} }

// Preview shows an approver what a call would do. Without one, the input is shown.
type Preview struct {
	// Title is one line, such as "edit main.go".
	Title string `json:"title,omitempty"`
	// Body is the command, the diff or any other text.
	Body string `json:"body,omitempty"`
	// Format says how to show Body.
	Format Format `json:"format,omitempty"`
}

// Format is the kind of text in a [Preview].
type Format string

// The formats of a [Preview].
const (
	FormatText    Format = ""
	FormatCommand Format = "command"
	FormatDiff    Format = "diff"
)

// Kind is the kind of an [Effect].
type Kind string

// The kinds of effect.
const (
	// KindRun starts a program.
	KindRun Kind = "run"
	// KindRead reads a path.
	KindRead Kind = "read"
	// KindWrite creates, changes or removes a path.
	KindWrite Kind = "write"
	// KindConnect opens a network connection.
	KindConnect Kind = "connect"
	// KindUse is a call of the tool, judged by `tool` rules.
	KindUse Kind = "use"
	// KindUnanalyzed is a part of the call whose effects cannot be told.
	KindUnanalyzed Kind = "unanalyzed"
	// KindEscalation is a request to leave the sandbox. No rule allows it: it asks.
	KindEscalation Kind = "escalation"
)

// Effect is one thing that a call would do. Start from [Run], [Read], [Write],
// [Connect], [Use] or [Unanalyzed]. The fields of other kinds are ignored.
type Effect struct {
	Kind Kind `json:"kind"`

	// Words are the program of a run and its arguments, without leading
	// variables and global options.
	Words []Word `json:"words,omitempty"`
	// Written is Words with global options left in, when that differs. A rule of
	// any kind matches the run if it matches either form.
	Written []Word `json:"written,omitempty"`
	// Harmless marks a run that needs no rule of its own, such as `cd` or a
	// wrapper whose command is planned too. Deny and ask rules still apply.
	Harmless bool `json:"harmless,omitempty"`
	// CommandWords is how many leading Words name the command, as 2 do in
	// `git commit -m x`. An approver is offered to allow those with any arguments.
	// Leave it 0 where that would allow anything, as for an interpreter.
	CommandWords int `json:"command_words,omitempty"`
	// RunsInput says that the program may take its code from standard input, so
	// that Words do not tell what it does. An approval is then remembered only
	// for the same call.
	RunsInput bool `json:"runs_input,omitempty"`

	// Path is what is read or written: absolute, as from [Call.Path].
	Path string `json:"path,omitempty"`
	// Tree includes the contents of everything below Path.
	Tree bool `json:"tree,omitempty"`
	// Possible marks an argument that may not be a path at all. Only deny rules
	// apply, and to a write ask rules too. A possible connection is judged like a possible write.
	Possible bool `json:"possible,omitempty"`
	// NoFollow says that a final symbolic link is acted on itself, as by `rm`.
	NoFollow bool `json:"no_follow,omitempty"`
	// SkipHidden says that the walk of a Tree leaves out names that start with a dot.
	SkipHidden bool `json:"skip_hidden,omitempty"`
	// FollowLinks says that the walk of a Tree follows symbolic links.
	FollowLinks bool `json:"follow_links,omitempty"`
	// Listed says that only Files of a Tree are touched, as by a search that
	// skips ignored files. The host judges those and does not walk the tree.
	Listed bool `json:"-"`
	// Files are relative to Path, with forward slashes. The host neither shows
	// nor stores them.
	Files []string `json:"-"`

	// Host is where a connection goes. See [Connect].
	Host string `json:"host,omitempty"`

	// Reason says what is unanalyzed, or why the sandbox should be left.
	Reason string `json:"reason,omitempty"`
}

// Word is one word of a command.
type Word struct {
	// Text is the word's value, or its source text when that is unknown.
	Text string `json:"text"`
	// Unknown says that the value is known only when the command runs.
	Unknown bool `json:"unknown,omitempty"`
	// Single says that an unknown word stays exactly one word. Any other may
	// become any number of words, none included.
	Single bool `json:"single,omitempty"`
	// Prefix is what a single unknown word is known to start with.
	Prefix string `json:"prefix,omitempty"`
	// FreeText marks text that does not change what the program may do, such as a
	// commit message. A remembered approval holds for any other text in its place.
	FreeText bool `json:"free_text,omitempty"`
	// FreeFrom is the offset in Text where the free text starts: 10 in `--message=x`.
	FreeFrom int `json:"free_from,omitempty"`
}

// Run is the effect of starting a program with the given arguments.
func Run(program string, args ...string) Effect {
	words := append(make([]Word, 0, 1+len(args)), Word{Text: program})
	for _, arg := range args {
		words = append(words, Word{Text: arg})
	}
	return Effect{Kind: KindRun, Words: words}
}

// Read is the effect of reading the file, or listing the folder, at an absolute path.
func Read(path string) Effect { return Effect{Kind: KindRead, Path: path} }

// Write is the effect of creating, changing or removing an absolute path.
func Write(path string) Effect { return Effect{Kind: KindWrite, Path: path} }

// Connect is the effect of opening a network connection to HOST or HOST:PORT,
// where HOST is a name or an address. An IPv6 address with a port stands in
// brackets. No port means 80 and 443.
func Connect(host string) Effect { return Effect{Kind: KindConnect, Host: host} }

// Use is the effect of calling the tool. A plan with no effects has it already.
func Use() Effect { return Effect{Kind: KindUse} }

// Unanalyzed stands for effects that cannot be told, and says why.
func Unanalyzed(reason string) Effect { return Effect{Kind: KindUnanalyzed, Reason: reason} }

// String describes the effect in one line, such as `run git commit -m "a b"`.
// Control characters are escaped.
func (e Effect) String() string {
	var b strings.Builder
	b.WriteString(string(e.Kind))
	switch e.Kind {
	case KindRun:
		for _, word := range e.Words {
			b.WriteString(" " + word.String())
		}
	case KindRead, KindWrite:
		b.WriteString(" " + Word{Text: e.Path}.String())
		if e.Tree {
			b.WriteString(" and all below it")
		}
		if e.Possible {
			b.WriteString(" (possibly)")
		}
	case KindConnect:
		b.WriteString(" " + Word{Text: e.Host}.String())
	case KindUnanalyzed, KindEscalation:
		b.WriteString(": " + Word{Text: e.Reason, Unknown: true}.String())
	}
	return b.String()
}

// String returns the word, quoted if it could be misread. An unknown word is
// shown as it was written.
func (w Word) String() string {
	invisible := !utf8.ValidString(w.Text) || strings.ContainsFunc(w.Text, func(r rune) bool { return !unicode.IsPrint(r) })
	if invisible || w.Text == "" || !w.Unknown && strings.ContainsAny(w.Text, " \"'$`;&|<>") {
		return strconv.Quote(w.Text)
	}
	return w.Text
}
