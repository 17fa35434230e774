package programs

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// planMake shows the run without its harmless options, so that a rule for
// `make test` covers `make -j8 test`. It also finds the ways in which an
// argument becomes a command by itself.
func planMake(c *call) {
	c.words = withoutMakeOptions(c.args)
	c.addRun(false)
	planTasks(c)
	for _, s := range c.settings {
		if s.role == roleRead && (s.value.Is("-") || s.value.Pipe || strings.HasPrefix(s.value.Text, "/dev/")) {
			c.unanalyzed("it runs the makefile on its input")
		}
	}
}

// planTasks plans the operands of a task runner. Its recipes paste variables and
// arguments into shell commands unquoted, so each must be a plain word.
func planTasks(c *call) {
	for _, operand := range c.operands {
		name, value, assigns := strings.Cut(operand.TextOrTemplate(), "=")
		switch {
		case operand.Numeric:
		case assigns && !strings.HasPrefix(name, "-"):
			value = strings.ReplaceAll(value, Placeholder, "0")
			known := !operand.Unknown || operand.NumericSuffix
			if !known || !syntax.ValidName(name) || !isPlainName(value) || namesProgram(name) {
				c.unanalyzed("the variable in %s may change what is run", operand.Text)
			}
		case strings.ContainsAny(operand.Text, "$`;&|<>(){}*?[~'\"\\ \t\n"):
			c.unanalyzed("a recipe may give %s to a shell", operand.Text)
		}
		c.forward(operand)
	}
}

// namesProgram reports whether a variable, by convention, holds a program or
// decides which one is found. Make also exports it to every recipe.
func namesProgram(variable string) bool {
	const names = "SHELL PATH CC CXX CPP AS LD AR RM INSTALL GO PYTHON PIP NODE NPM CARGO RUSTC DOCKER GIT BASH_ENV"
	return slices.Contains(strings.Fields(names), variable) || strings.HasSuffix(variable, "FLAGS") ||
		strings.HasPrefix(variable, "MAKE") || strings.HasPrefix(variable, "LD_") || strings.HasPrefix(variable, "DYLD_")
}

// withoutMakeOptions drops the options that say how fast, how loudly or where
// make works. It stops at any other, which could take the next word as its value.
func withoutMakeOptions(args []Arg) []Arg {
	kept := []Arg{args[0]}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		switch {
		case arg.Is("-j") || arg.Is("--jobs"):
			if len(rest) > 1 && isCount(rest[1], "") {
				rest = rest[1:]
			}
		case (arg.Is("-C") || arg.Is("--directory")) && len(rest) > 1 && !rest[1].Unknown:
			rest = rest[1:]
		case isCount(arg, "-j") || isCount(arg, "--jobs="):
		case slices.ContainsFunc([]string{"-s", "--silent", "--quiet", "-k", "--keep-going", "-n", "--dry-run", "-B", "--no-print-directory"}, arg.Is):
		case arg.Unknown || strings.HasPrefix(arg.Text, "-"):
			return append(kept, rest...)
		default:
			kept = append(kept, arg)
		}
	}
	return kept
}

// isCount reports whether a word is prefix and then a number.
func isCount(arg Arg, prefix string) bool {
	if arg.Unknown {
		return arg.Prefix == prefix && (arg.NumericSuffix || arg.Numeric)
	}
	digits, ok := strings.CutPrefix(arg.Text, prefix)
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}
