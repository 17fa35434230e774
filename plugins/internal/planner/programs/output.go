package programs

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// revisionQuery matches the arguments with which git prints nothing but names of commits.
// `git rev-parse` repeats a word that it does not know, so its operands are limited.
var revisionQuery = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(merge-base( [\w@][\w@/.~^-]*)+` +
		`|rev-parse( --short(=\d+)?| --verify| -q)* (HEAD|main|master|origin/\w+)[~^\d]*` +
		`|log -1 --(format|pretty)=(format:)?%[hH]` +
		`|rev-list( --max-parents=0| -1| -n ?1)+ HEAD)$`)
})

// knownOutput returns what a program prints, where its words alone tell that.
func (c *call) knownOutput() Output {
	if slices.ContainsFunc(c.args, func(arg Arg) bool { return arg.Unknown }) {
		return Output{}
	}
	switch {
	case c.args[0].Is("git") && len(c.words) < 8 && revisionQuery().MatchString(Joined(c.words[1:]).Text):
		return Output{Inert: true}
	case c.name == "basename" || c.name == "dirname":
		return Output{Line: c.pathPart()}
	case c.selectsLines() && !c.piped.NUL:
		return Output{Inert: c.piped.Inert, Names: c.piped.Names}
	}
	return c.output
}

// pathPart returns what basename or dirname prints for a clean path, or "".
func (c *call) pathPart() string {
	words := c.args[1:]
	if len(words) == 0 || len(words) != len(c.operands) || slices.ContainsFunc(words, func(arg Arg) bool { return arg.Globbed }) {
		return ""
	}
	name := words[0].Text
	slash := strings.LastIndexByte(name, '/')
	base := name[slash+1:]
	switch {
	case base == "" || strings.Contains(name, "//") || strings.Contains(name, "\n"):
		return ""
	case c.name == "basename" && len(words) == 2:
		return cmp.Or(strings.TrimSuffix(base, words[1].Text), base)
	case len(words) > 1:
		return ""
	case c.name == "basename":
		return base
	case slash < 0:
		return "."
	}
	return cmp.Or(name[:slash], "/")
}

// selectsLines reports whether the program prints whole lines of its input, and nothing else.
func (c *call) selectsLines() bool {
	var letters string
	operands := 0
	switch c.name {
	case "grep", "egrep", "fgrep":
		letters, operands = "EFivwx", 1
	case "sort":
		letters = "fnruV"
	case "uniq":
	case "head", "tail":
		letters = "n0123456789"
	default:
		return false
	}
	return len(c.operands) == operands && !slices.ContainsFunc(c.args[1:], func(arg Arg) bool {
		return strings.HasPrefix(arg.Text, "-") && (arg.Is("-") || strings.Trim(arg.Text[1:], letters) != "")
	})
}
