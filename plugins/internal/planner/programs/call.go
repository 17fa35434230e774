package programs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// call is one use of a program.
type call struct {
	Planner
	*entry
	name string
	args []Arg
	// words are args without the options that come before a subcommand.
	words []Arg
	dir   string
	// runAdded says that the plan has the run of args.
	runAdded bool
	// output is what the program is known to print.
	output Output
	// piped is the output of the command that this one reads through a pipe.
	piped Output
	// listed collects the reads of listed names.
	listed sdk.Effect

	on       mode
	settings []setting
	operands []Arg
	// dashes counts the operands before "--". It is -1 if there is none.
	dashes int
	// firstOperand is the index of the first operand in the parsed arguments.
	firstOperand int
}

func (c *call) has(m mode) bool { return c.on&m != 0 }

// addRun adds the run of the program, once. A program that is given by a path
// may be any program, so it is never harmless.
func (c *call) addRun(harmless bool) {
	if !c.runAdded {
		c.runAdded = true
		c.Add(c.run(harmless && c.args[0].Is(c.name)))
	}
}

func (c *call) run(harmless bool) sdk.Effect {
	run := Run(c.words, harmless)
	if len(c.words) < len(c.args) {
		run.Written = Run(c.args, false).Words
	}
	return run
}

func (c *call) unanalyzed(format string, texts ...string) {
	args := make([]any, len(texts))
	for i, text := range texts {
		args[i] = plaintext.Clip(text, MaxQuoted)
	}
	c.Add(sdk.Unanalyzed(c.name + ": " + fmt.Sprintf(format, args...)))
}

// planAs adds what a row says of args. It reports whether the plan then shows
// every file that the program may change.
func (c *call) planAs(row *entry, args []Arg) (complete bool) {
	c.entry = row
	if row.children != nil {
		return c.subcommand(args)
	}
	if row.modes&wraps == 0 {
		c.addRun(false)
	}
	dir := c.dir
	c.describe(args, 0)
	// A tool that rewrites files and is given none, as in `go fmt`, works where it is started.
	if c.has(open) && c.has(inPlace) && len(c.operands) == 0 && !c.InWorkspace(c.dir, false) {
		c.apply(roleMayWrite, Known("."))
	}
	if row.raw || row.modes&(open|ordered|permutes|wraps) != 0 {
		return row.modes&open == 0
	}
	if bsd, differs := c.bsdArguments(args); differs {
		c.dir = dir
		c.describe(bsd, ordered)
		c.output = Output{}
	}
	return true
}

// describe adds what the current row says of args, with some more modes on.
func (c *call) describe(args []Arg, modes mode) {
	c.on, c.settings, c.operands, c.dashes = c.modes|modes, nil, nil, -1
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

// bsdArguments returns what args mean to a BSD program, and whether that touches
// other files. There the options end at the first operand: `head a -n .env`
// prints .env. Later options are left out unless they can name a file.
func (c *call) bsdArguments(args []Arg) ([]Arg, bool) {
	if len(c.operands) == 0 || strings.Contains(c.name, " ") { // a subcommand is no BSD program
		return nil, false
	}
	late := args[c.firstOperand:]
	if len(late) == len(c.operands) {
		return nil, false
	}
	operands := slices.DeleteFunc(slices.Clone(late), func(arg Arg) bool {
		if arg.Unknown || len(arg.Text) < 2 || arg.Text[0] != '-' {
			return false
		}
		first, _, _ := strings.Cut(arg.Text, "/")
		return !c.exists(Known(first)) && !c.Disk().Created(c.join(first))
	})
	differs := len(operands) != len(c.operands) || c.has(given|target)
	return slices.Concat(args[:c.firstOperand], operands), differs
}

func (c *call) applySettings() {
	for _, s := range c.settings {
		if s.role == roleDir {
			c.apply(roleDir, s.value)
		}
	}
	// The modes describe operands: the file of `grep -r -f FILE` is no tree.
	on := c.on
	for _, s := range c.settings {
		c.on = on&^(tree|inPlace|namesOnly|noFollow) | s.mode&inPlace
		if s.role != roleDir {
			c.apply(s.role, s.value)
		}
	}
	c.on = on
}

func (c *call) applyOperands() {
	if c.has(forwards) && c.dashes >= 0 {
		c.apply(roleForward, c.operands[c.dashes:]...)
		c.operands = c.operands[:c.dashes]
	}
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
	c.requireOneWord(operand)
	if operand.Globbed {
		c.possible(operand)
	}
}

// subcommand plans a program whose global options come before a subcommand. It
// reports whether that is known to change no more than the plan shows.
func (c *call) subcommand(args []Arg) (complete bool) {
	if len(args) == 1 && !args[0].Unknown && strings.HasPrefix(args[0].Text, "-") {
		c.addRun(false) // such as --version, which is no option of a subcommand
		return false
	}
	if c.name == "cargo" && len(args) > 0 && strings.HasPrefix(args[0].Start(), "+") {
		if strings.Contains(args[0].Text, "/") || args[0].Unknown {
			c.unanalyzed("the toolchain %s may be any program", args[0].Text)
		}
		args = args[1:]
	}
	c.on, c.settings, c.operands = c.modes|ordered|literal|exact, nil, nil
	c.parse(args)
	rest := c.operands
	if len(rest) == 0 {
		c.addRun(false)
		c.applySettings()
		return false
	}
	c.words = append([]Arg{c.args[0]}, rest...)
	child, named := c.child(rest)
	if child == nil || child.modes&wraps == 0 {
		c.addRun(false)
	}
	c.applySettings()
	if c.plan != nil {
		c.plan(c)
	}
	if rest[0].Unknown || rest[0].Globbed {
		c.unanalyzed("%s stands for a subcommand that is not known", rest[0].Text)
	}
	complete = c.name == "git" && gitOnlyLooks(rest)
	switch {
	case child != nil:
		c.name += " " + Joined(rest[:named]).Text
		c.planAs(child, rest[named:])
	case c.otherSubcommand != nil:
		c.otherSubcommand(c)
	default:
		c.apply(roleMaybe, rest...)
	}
	return complete
}

// child returns the row of the subcommand that words start with, if there is
// one, and how many of the words name it.
func (c *call) child(words []Arg) (*entry, int) {
	if len(words) > 1 && !words[1].Unknown {
		if row := c.children[words[0].Text+"+"+words[1].Text]; row != nil {
			return row.ready(), 2
		}
	}
	return c.children[words[0].Text].ready(), 1
}
