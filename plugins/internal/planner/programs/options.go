package programs

import (
	"maps"
	"slices"
	"strings"
)

// setting is an option as it was given.
type setting struct {
	option
	name  string
	value Arg
}

// parse sorts args into settings and operands, as getopt_long does.
func (c *call) parse(args []Arg) {
	if c.has(atFiles) {
		c.argumentFiles(args)
	}
	total := len(args)
	for len(args) > 0 {
		if len(c.operands) == 0 {
			c.firstOperand = total - len(args)
		}
		arg := args[0]
		args = args[1:]
		start := arg.Start()
		switch {
		case arg.Is("--"):
			c.dashes = len(c.operands)
			c.operands = append(c.operands, args...)
			return
		case len(start) > 1 && start[0] == '-':
			if start[1] == '-' || c.has(oneDash) {
				args = c.longOption(arg, args)
			} else {
				args = c.shortOptions(arg, args)
			}
			continue
		case arg.MayBeOption() && (!c.has(ordered) || c.has(open)):
			c.unknownOption(arg)
		}
		c.operands = append(c.operands, arg)
		if c.has(ordered) {
			c.operands = append(c.operands, args...)
			return
		}
	}
}

// argumentFiles plans the words of the form @FILE, wherever they stand.
func (c *call) argumentFiles(args []Arg) {
	for _, arg := range args {
		if strings.HasPrefix(arg.Start(), "@") {
			c.apply(roleNames, arg.From(1))
		}
	}
}

func (c *call) longOption(arg Arg, rest []Arg) []Arg {
	name, _, attached := strings.Cut(arg.Start(), "=")
	if arg.Unknown && !attached {
		c.unknownOption(arg)
		return rest
	}
	opt, listed := c.option[name]
	if !listed && c.has(oneDash) {
		opt, listed = c.option[name[1:]]
	}
	if !listed {
		listed = c.negatesHarmless(name)
	}
	if !listed && !c.has(exact|oneDash) {
		opt, listed = c.abbreviated(name)
	}
	if !listed {
		c.unlisted(name)
		opt = option{role: roleMaybe, optional: true}
	}
	if attached {
		c.set(name, opt, arg.From(len(name)+1))
		return rest
	}
	return c.setFrom(name, opt, rest)
}

// negatesHarmless reports whether name is --no-X for an option --X that turns on no mode.
func (c *call) negatesHarmless(name string) bool {
	positive, negated := strings.CutPrefix(name, "--no-")
	opt, listed := c.option["--"+positive]
	return negated && listed && opt.mode == 0
}

// abbreviated finds the option that name is the start of. Options that the
// table leaves out could start the same way, so the answer is only a guess.
func (c *call) abbreviated(name string) (option, bool) {
	var candidates []string
	for full := range maps.Keys(c.option) {
		if strings.HasPrefix(full, name) {
			candidates = append(candidates, full)
		}
	}
	if candidates == nil {
		return option{}, false
	}
	full := slices.Min(candidates)
	c.unanalyzed("%s may be short for %s", name, full)
	return c.option[full], true
}

func (c *call) shortOptions(arg Arg, rest []Arg) []Arg {
	start := arg.Start()
	for i := 1; i < len(start); i++ {
		name := "-" + start[i:i+1]
		opt, listed := c.option[name]
		switch {
		case !listed:
			c.unlisted(name)
			if i == 1 && len(start) > 2 && c.has(open) {
				c.possible(arg.From(2))
			}
		case opt.role == roleNone:
			c.set(name, opt, Arg{})
		case i+1 < len(start) || arg.Unknown:
			// If the unknown rest is empty, the next word is the value.
			if i+1 == len(start) && !opt.optional && len(rest) > 0 {
				c.unknownOption(arg)
			}
			c.set(name, opt, arg.From(i+1))
			return rest
		default:
			return c.setFrom(name, opt, rest)
		}
	}
	if arg.Unknown {
		c.unknownOption(arg)
	}
	return rest
}

// setFrom sets an option whose value, if it needs one, is the next word.
func (c *call) setFrom(name string, opt option, rest []Arg) []Arg {
	if opt.role == roleNone || opt.optional || len(rest) == 0 {
		opt.role = roleNone
		c.set(name, opt, Arg{})
		return rest
	}
	if opt.mode&pair != 0 && len(rest) > 1 {
		c.requireOneWord(rest[0])
		rest = rest[1:]
	}
	c.requireOneWord(rest[0])
	// Should some version of the program take no value here, that option would go unseen.
	next, _, _ := strings.Cut(rest[0].Start(), "=")
	if other := c.option[next]; strings.HasPrefix(next, "--") && opt.mode&given == 0 && (other.role > roleText || other.mode&unsafe != 0) {
		c.unanalyzed("%s may be an option and not the value of %s", next, name)
	}
	c.set(name, opt, rest[0])
	return rest[1:]
}

func (c *call) set(name string, opt option, value Arg) {
	c.on |= opt.mode
	if opt.mode&unsafe != 0 {
		c.unanalyzed("the option %s changes what is run or touched", name)
	}
	c.settings = append(c.settings, setting{opt, name, value})
}

// requireOneWord checks that arg is exactly one word, so that those after it keep their places.
func (c *call) requireOneWord(arg Arg) {
	splits := arg.Splits() && !arg.Numeric && !c.has(lenient)
	if splits || arg.Listed || c.has(literal) && (arg.Splits() || arg.Globbed) {
		c.unanalyzed("%s may be any number of words", arg.Text)
	}
}

func (c *call) unlisted(name string) {
	if !c.has(lenient) {
		c.unanalyzed("the option %s is not known to be harmless", name)
	}
}

func (c *call) unknownOption(arg Arg) {
	if c.has(literal) || c.sensitive && !c.has(lenient) {
		c.unanalyzed("%s could be an option", arg.Text)
	}
}

// values returns the values of the options that turn on m.
func (c *call) values(m mode) []Arg {
	var values []Arg
	for _, s := range c.settings {
		if s.mode&m != 0 && s.role != roleNone {
			values = append(values, s.value)
		}
	}
	return values
}
