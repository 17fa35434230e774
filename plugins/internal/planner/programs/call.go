package programs

import (
	"fmt"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// call is one use of a program.
type call struct {
	Planner
	*entry
	name string
	args []Arg
	dir  string

	on       mode
	settings []setting
	operands []Arg
	// dashes counts the operands before "--". It is -1 if there is none.
	dashes int
}

func (c *call) has(m mode) bool { return c.on&m != 0 }

func (c *call) announce(harmless bool) {
	c.Add(Run(c.args, harmless && c.args[0].Is(c.name)))
}

// announceAs adds the run under the words that are left without its harmless options.
func (c *call) announceAs(words []Arg) {
	run := Run(c.args, false)
	if len(words) < len(c.args) {
		run.Written, run.Words = run.Words, Run(words, false).Words
	}
	c.Add(run)
}

func (c *call) unanalyzed(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = Brief(text)
	}
	c.Add(sdk.Unanalyzed(c.name + ": " + fmt.Sprintf(format, args...)))
}

// describe adds what the row says of args.
func (c *call) describe(args []Arg) {
	c.on, c.settings, c.operands, c.dashes = c.modes, nil, nil, -1
	if c.raw {
		c.operands = args
	} else {
		c.parse(args)
		c.applySettings()
	}
	if c.plan != nil {
		c.plan(c)
	} else {
		c.applyOperands()
	}
}

func (c *call) applySettings() {
	for _, s := range c.settings {
		if s.role == roleDir {
			c.apply(roleDir, s.value)
		}
	}
	// The modes describe operands: the file of `grep -r -f FILE` is no tree.
	on := c.on
	c.on &^= tree | inPlace | namesOnly | noFollow
	for _, s := range c.settings {
		if s.role != roleDir {
			c.apply(s.role, s.value)
		}
	}
	c.on = on
}

func (c *call) applyOperands() {
	roles := c.roles
	if len(roles) == 0 {
		roles = []role{roleMaybe}
	}
	if c.has(given) && len(roles) > 1 {
		roles = roles[1:]
	}
	last := len(roles) - 1
	for i, operand := range c.operands {
		if i < last {
			c.leading(operand)
		}
		c.apply(roles[min(i, last)], operand)
	}
	if len(c.operands) <= last && c.has(here) {
		c.apply(roles[last], Known("."))
	}
}

// scriptsAndFiles splits the operands of a program whose first is its script or
// pattern, unless an option gives that.
func (c *call) scriptsAndFiles(operands []Arg) (scripts, files []Arg) {
	if c.has(given) || len(operands) == 0 {
		return c.values(script), operands
	}
	c.leading(operands[0])
	return operands[:1], operands[1:]
}

// leading checks an operand that the files follow, such as a pattern.
func (c *call) leading(operand Arg) {
	c.fixed(operand)
	if operand.Globbed {
		c.possible(operand)
	}
}

// apply adds the effects of giving each of args a role.
func (c *call) apply(r role, args ...Arg) {
	for _, arg := range args {
		switch r {
		case roleMaybe:
			c.maybe(arg)
		case roleList:
			c.access(arg, sdk.Effect{Kind: sdk.KindRead})
		case roleRead, roleEdit:
			// To most programs, a lone dash is the standard input.
			if !arg.Is("-") || r == roleEdit || c.has(inPlace) {
				c.access(arg, c.effect(sdk.KindRead))
			}
			if r == roleEdit || c.has(inPlace) {
				c.access(arg, c.effect(sdk.KindWrite))
			}
		case roleWrite:
			c.access(arg, c.effect(sdk.KindWrite))
		case roleMayWrite:
			if !arg.Unknown {
				c.access(arg, sdk.Effect{Kind: sdk.KindWrite, Possible: true})
			}
		case roleDir:
			if path, ok := c.path(arg); ok {
				// The read of a longer one is unanalyzed.
				if c.Add(sdk.Read(path)); len(path) <= disk.MaxPath {
					c.dir = path
				}
			}
		case roleNames:
			c.apply(roleRead, arg)
			c.unanalyzed("what it does depends on the content of %s", arg.Text)
		case roleShell:
			c.Script("sh", arg, c.dir)
		}
	}
}

// effect is a read or a write of the kind that the modes call for.
func (c *call) effect(kind sdk.Kind) sdk.Effect {
	effect := sdk.Effect{Kind: kind, NoFollow: c.has(noFollow)}
	if c.has(tree) && !c.has(namesOnly) {
		effect.Tree, effect.FollowLinks = true, c.has(follow)
		effect.SkipHidden = c.has(skipHidden) && !c.has(hidden)
	}
	return effect
}

// path returns the absolute path that arg stands for, if it is one and is known.
func (c *call) path(arg Arg) (string, bool) {
	if arg.Unknown && !arg.Pipe {
		c.unanalyzed("%s stands for a file that is not known", arg.Text)
	}
	return disk.Join(c.dir, arg.Text), !arg.Unknown && arg.Text != ""
}

func (c *call) access(arg Arg, effect sdk.Effect) {
	var ok bool
	if effect.Path, ok = c.path(arg); ok {
		c.Add(effect)
	}
}

// maybe looks for paths in a word of unknown meaning: the word itself, and what
// follows the marks in --file=PATH, -fPATH, @PATH and file://PATH.
func (c *call) maybe(arg Arg) {
	if arg.Unknown {
		return
	}
	c.possible(arg)
	if len(arg.Text) > 2 && arg.Text[0] == '-' && arg.Text[1] != '-' {
		c.possible(arg.From(2))
	}
	for _, mark := range [...]string{"=", "@", "file://"} {
		if _, rest, ok := strings.Cut(arg.Text, mark); ok {
			c.possible(Known(rest))
		}
	}
}

// possible adds a possible read if arg names something that exists.
func (c *call) possible(arg Arg) {
	if c.exists(arg) {
		c.Add(sdk.Effect{Kind: sdk.KindRead, Path: disk.Join(c.dir, arg.Text), Possible: true})
	}
}

func (c *call) exists(arg Arg) bool {
	if arg.Unknown || arg.Text == "" || len(arg.Text) > disk.MaxPath {
		return false
	}
	return c.Disk().Lstat(disk.Join(c.dir, arg.Text)) != nil
}

func (c *call) isDir(arg Arg) bool {
	return !arg.Unknown && c.Disk().IsDir(disk.Join(c.dir, arg.Text))
}

// subcommand plans a program whose global options come before a subcommand. It
// reports whether that is known to change no more than the plan shows.
func (c *call) subcommand() (complete bool) {
	rest := c.args[1:]
	if len(rest) == 1 && !rest[0].Unknown && strings.HasPrefix(rest[0].Text, "-") {
		c.announce(false) // such as --version, which is no option of a subcommand
		return false
	}
	if c.name == "cargo" && len(rest) > 0 && strings.HasPrefix(rest[0].Start(), "+") {
		if strings.Contains(rest[0].Text, "/") || rest[0].Unknown {
			c.unanalyzed("the toolchain %s may be any program", rest[0].Text)
		}
		rest = rest[1:]
	}
	c.on = c.modes | ordered | strict | exact
	c.parse(rest)
	if rest = c.operands; len(rest) == 0 {
		c.announce(false)
		c.applySettings()
		return false
	}
	c.announceAs(append([]Arg{c.args[0]}, rest...))
	c.applySettings()
	if c.plan != nil {
		c.plan(c)
	}
	if rest[0].Unknown || rest[0].Globbed {
		c.unanalyzed("%s stands for a subcommand that is not known", rest[0].Text)
	}
	complete = c.name == "git" && gitOnlyLooks(rest[0])
	if c.entry = c.children[rest[0].Text].ready(); c.entry == nil {
		c.apply(roleMaybe, rest...)
		return complete
	}
	c.name += " " + rest[0].Text
	c.describe(rest[1:])
	return complete
}
