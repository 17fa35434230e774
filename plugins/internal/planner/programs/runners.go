package programs

import (
	"slices"
	"strings"
)

// planRunner plans a program that starts the command after its operands.
func planRunner(c *call) {
	own := min(len(c.roles), len(c.operands))
	for i, operand := range c.operands[:own] {
		if operand.MayBeOption() {
			c.unknownOption(operand)
		}
		c.requireOneWord(operand)
		c.apply(c.roles[i], operand)
	}
	c.start(c.operands[own:])
}

// start adds the run of a runner, and plans its command.
func (c *call) start(command []Arg) {
	c.addRun(c.has(harmless) && len(command) > 0)
	if c.modes&unsafe != 0 {
		c.unanalyzed("it changes what its command's names and paths mean")
	}
	if len(command) > 0 {
		c.Start(command, c.dir)
	}
}

// skipVariables returns the command that follows any NAME=value words.
func (c *call) skipVariables(args []Arg) []Arg {
	for ; len(args) > 0; args = args[1:] {
		name, value, ok := args[0].Assignment()
		if !ok {
			break
		}
		c.requireOneWord(args[0])
		c.Export(name, value, c.dir)
	}
	return args
}

func planEnv(c *call) {
	for _, name := range c.values(exclude) {
		c.Export(name.Text, "", c.dir)
	}
	if len(c.operands) > 0 && c.operands[0].Is("-") {
		c.unanalyzed("the option - changes what is run or touched")
		c.operands = c.operands[1:]
	}
	if split := c.values(script); split != nil {
		c.addRun(false)
		c.Script("sh", Joined(slices.Concat([]Arg{Known("env")}, split, c.operands)), c.dir)
		return
	}
	c.start(c.skipVariables(c.operands))
}

func planSudo(c *call) {
	command := c.skipVariables(c.operands)
	if c.has(script) && len(command) == 0 {
		c.shellInput("sh")
	}
	c.start(command)
}

func planSu(c *call) {
	c.unanalyzed("it runs another user's shell")
	if !c.has(given) {
		c.operands = nil
	}
	c.start(c.operands)
}

func planFlock(c *call) {
	if len(c.operands) == 3 && (c.operands[1].Is("-c") || c.operands[1].Is("--command")) {
		c.apply(roleShell, c.operands[2])
		c.operands = c.operands[:1]
	}
	planRunner(c)
}

// planWatch plans a program that joins its operands into a command for a shell.
func planWatch(c *call) {
	if c.has(query) {
		c.start(c.operands)
		return
	}
	c.start(nil)
	c.apply(roleShell, Joined(c.operands))
}

func planXargs(c *call) {
	command := slices.Clone(c.operands)
	if len(command) == 0 {
		command = []Arg{Known("echo")}
	}
	placeholders := c.values(replace)
	if c.has(replace) && placeholders == nil {
		placeholders = []Arg{Known("{}")}
	}
	if c.startWithPipedNames(command, placeholders) {
		return
	}
	filled := false
	for _, placeholder := range placeholders {
		if placeholder.Unknown || placeholder.Text == "" || len(placeholders) > 1 {
			c.unanalyzed("what it replaces is not known")
			break
		}
		for i, arg := range command {
			command[i] = arg.filledIn(placeholder.Text)
			filled = filled || command[i] != arg
		}
	}
	// A later -n or -L cancels -I, and the input is appended after all.
	if !filled || c.cancelsReplace() {
		command = append(command, Unknown("(input)"))
	}
	c.start(command)
}

// startWithPipedNames plans the command of xargs with the names that come through
// its pipe, and reports whether those are known.
func (c *call) startWithPipedNames(command, placeholders []Arg) bool {
	nul, mayGetNone := false, true
	for _, s := range c.settings {
		switch s.name {
		case "-0", "--null":
			nul = true
		case "-r", "--no-run-if-empty":
			mayGetNone = false
		case "-a", "--arg-file", "-d", "--delimiter", "-J":
			return false
		}
	}
	names, known := c.piped.Args(nul, `'"\`)
	if !known || len(placeholders) > 1 {
		return false
	}
	c.addRun(false)
	if len(placeholders) == 0 {
		c.startWith(command, names, mayGetNone)
		return true
	}
	placeholder := placeholders[0]
	return !placeholder.Unknown && placeholder.Text != "" && !c.cancelsReplace() && c.startForEach(command, placeholder.Text, names)
}

func (c *call) cancelsReplace() bool {
	return slices.ContainsFunc(c.args[1:len(c.args)-len(c.operands)], func(arg Arg) bool {
		return strings.HasPrefix(arg.Text, "-") && strings.ContainsAny(arg.Text, "nLlJ")
	})
}

// SafeShellOption reports whether `set -o name`, or its letter, leaves the
// meaning of later commands alone.
func SafeShellOption(name string) bool {
	switch name {
	case "e", "u", "x", "v", "E", "C", "errexit", "nounset", "xtrace", "verbose", "errtrace", "noclobber", "pipefail":
		return true
	}
	return false
}

// shellOptions are how a shell was asked to start.
type shellOptions struct {
	command, stdin, startup, nothing bool
}

func planShell(c *call) {
	opts, operands := c.parseShell(c.operands)
	c.addRun(opts.command && !opts.startup && len(operands) > 0)
	switch {
	case opts.nothing:
		c.apply(roleMaybe, operands...)
	case opts.command:
		if len(operands) > 0 {
			c.requireOneWord(operands[0])
			c.Script(c.name, operands[0], c.dir)
		}
	case opts.stdin || len(operands) == 0 || operands[0].Pipe || strings.HasPrefix(operands[0].Text, "/dev/"):
		c.shellInput(c.name)
	default:
		c.apply(roleRead, operands[0])
		c.apply(roleMaybe, operands[1:]...)
	}
}

func (c *call) shellInput(shell string) {
	c.unanalyzed("it runs the commands on its input")
	if text := c.Input().Text; text != nil {
		c.Script(shell, *text, c.dir)
	}
}

func (c *call) parseShell(args []Arg) (opts shellOptions, operands []Arg) {
	for len(args) > 0 && !args[0].Unknown && strings.IndexAny(args[0].Text, "-+") == 0 {
		text := args[0].Text
		args = args[1:]
		switch text {
		case "-", "--":
			return opts, args
		case "--norc", "--noprofile":
		case "--login":
			opts.startup = true
		case "--version", "--help":
			opts.nothing = true
		case "--rcfile", "--init-file":
			c.unlisted(text)
			args = args[min(1, len(args)):]
		default:
			args = c.shellLetters(text, args, &opts)
		}
	}
	return opts, args
}

func (c *call) shellLetters(text string, args []Arg, opts *shellOptions) []Arg {
	if strings.HasPrefix(text, "--") || text == "+" {
		c.unlisted(text)
		return args
	}
	for _, letter := range text[1:] {
		switch {
		case letter == 'c':
			opts.command = true
		case letter == 's':
			opts.stdin = true
		case letter == 'l':
			opts.startup = true
		case letter == 'n':
			// Only checks syntax, but +n or -i can undo that: plan as if it ran.
		case (letter == 'o' || letter == 'O') && len(args) > 0:
			if letter == 'O' || args[0].Unknown || !SafeShellOption(args[0].Text) {
				c.unlisted(text + " " + args[0].Text)
			}
			args = args[1:]
		case !SafeShellOption(string(letter)):
			c.unlisted(text)
		}
	}
	if opts.command && opts.stdin {
		c.unlisted("-s")
	}
	return args
}
