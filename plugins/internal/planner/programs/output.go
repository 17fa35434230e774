package programs

import (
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
	case c.args[0].Is("git"):
		return Output{Inert: len(c.words) < 8 && revisionQuery().MatchString(Joined(c.words[1:]).Text)}
	case c.selectsLines():
		return c.Input().Piped
	}
	return c.output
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
