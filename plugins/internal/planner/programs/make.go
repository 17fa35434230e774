package programs

import (
	"slices"
	"strings"
)

// planMake shows the run without its harmless options, so that a rule for
// `make test` covers `make -j8 test`. It also finds the ways in which an
// argument becomes a command by itself.
func planMake(c *call) {
	c.announceAs(withoutMakeOptions(c.args))
	for _, operand := range c.operands {
		name, value, assigns := strings.Cut(operand.Guess(), "=")
		name = strings.TrimRight(name, ":+? ")
		if assigns && (name == "SHELL" || name == ".SHELLFLAGS" || name == "MAKEFLAGS" || strings.HasSuffix(name, "!") ||
			strings.Contains(strings.ReplaceAll(name+value, Gap, ""), "$")) {
			c.unanalyzed("%s changes what is run", operand.Text)
		}
		c.maybe(operand)
	}
	for _, s := range c.settings {
		if s.role == roleRead && (s.value.Is("-") || s.value.Pipe || strings.HasPrefix(s.value.Text, "/dev/")) {
			c.unanalyzed("it runs the makefile on its input")
		}
	}
}

// withoutMakeOptions drops the options that say how fast, how loudly or where
// make works. It stops at any other, which could take the next word as its value.
func withoutMakeOptions(args []Arg) []Arg {
	kept := []Arg{args[0]}
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		switch arg := rest[0]; {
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
		return arg.Prefix == prefix && (arg.Counted || arg.Numeric)
	}
	digits, ok := strings.CutPrefix(arg.Text, prefix)
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}
