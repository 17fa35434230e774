package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/programs"
)

// builtin plans args if they are a builtin that changes the shell or can run code.
func (p *planner) builtin(args []arg, s state) (outcome, bool) {
	switch name := args[0].Text; name {
	case "cd", "pushd", "popd":
		return p.changeDir(args, s), true
	case "command", "builtin":
		return p.commandBuiltin(args, s), true
	case "exec":
		p.exec(args, &s)
	case "break", "continue":
		p.harmless(args)
		return p.jump(args, s), true
	case "exit":
		p.harmless(args)
		if len(args) == 1 || len(args) == 2 && isNumber(args[1].Text) && len(args[1].Text) < 10 {
			return eitherWay(s.unreached()), true
		}
		p.mayAbortLine(&s)
	case "true", "false", ":", "pwd":
		p.harmless(args)
	case "shift", "return":
		p.Add(programs.Run(args, name == "shift"))
		p.mayAbortLine(&s)
	case "wait":
		p.harmless(args)
		if slices.ContainsFunc(args[1:], func(a arg) bool { return a.MayBeOption() || !a.Is("-n") && strings.HasPrefix(a.Text, "-") }) {
			p.unanalyzed("wait may assign to a variable")
		}
	case "set":
		p.set(args)
	case "export", "unset":
		p.export(args, &s)
	case "read":
		p.read(args, &s)
	case "printf":
		p.printf(args, &s)
	case "test", "[":
		p.test(args, &s)
	case "source", ".":
		if !p.activate(args, &s) {
			p.evaluate(args, &s)
		}
	case "eval", "trap", "alias":
		p.evaluate(args, &s)
	case "declare", "typeset", "local", "readonly", "let", "shopt", "enable", "hash", "mapfile", "readarray", "getopts",
		"compgen", "complete", "compopt", "bind", "fc", "history", "jobs", "fg", "bg", "dirs", "chdir":
		p.Add(programs.Run(args, false))
		if len(args) > 1 || name != "jobs" && name != "dirs" {
			p.unanalyzedText(programs.Joined(args).Text, &s, "%s can change what later commands mean, or run code")
		}
	default:
		return outcome{}, false
	}
	return eitherWay(s), true
}

// commandBuiltin plans `command` and `builtin`, which reach builtins too.
func (p *planner) commandBuiltin(args []arg, s state) outcome {
	p.harmless(args)
	if args[0].Text == "builtin" {
		p.bashOnly("builtin")
	}
	rest := args[1:]
	for len(rest) > 0 && !rest[0].Unknown && len(rest[0].Text) > 1 && rest[0].Text[0] == '-' {
		option := rest[0].Text
		rest = rest[1:]
		if option == "--" {
			break
		}
		if strings.ContainsAny(option, "vV") {
			return eitherWay(s) // only says where a program is
		}
		p.unanalyzed("%s %s changes how the program is found", args[0].Text, option)
	}
	switch {
	case len(rest) == 0:
		return eitherWay(s)
	case p.started >= maxStarted:
		p.Start(rest, s.dir())
		return eitherWay(s)
	}
	p.started++
	defer func() { p.started-- }()
	return p.dispatch(rest, s)
}

func (p *planner) exec(args []arg, s *state) {
	p.harmless(args)
	rest := args[1:]
	p.hazards.inputReplaced = p.hazards.inputReplaced || len(rest) == 0
	for len(rest) > 0 && strings.HasPrefix(rest[0].Start(), "-") {
		p.unanalyzed("exec %s changes how the program starts", rest[0].Text)
		if strings.HasSuffix(rest[0].Text, "a") && len(rest) > 1 {
			rest = rest[1:]
		}
		rest = rest[1:]
	}
	if len(rest) > 0 {
		p.Start(rest, s.dir())
	}
}

func (p *planner) set(args []arg) {
	safe := true
	rest := args[1:]
	for len(rest) > 0 && safe {
		word := rest[0]
		if word.Is("--") || !word.Unknown && strings.IndexAny(word.Text, "-+") != 0 {
			break // the positional parameters, which are never taken as known
		}
		rest, safe = rest[1:], !word.Unknown
		for _, letter := range word.Text[1:] {
			option := string(letter)
			if letter == 'o' && len(rest) > 0 && !rest[0].Unknown {
				option, rest = rest[0].Text, rest[1:]
			}
			safe = safe && programs.SafeShellOption(option)
		}
	}
	// Alone, it prints every variable.
	p.Add(programs.Run(args, safe && len(args) > 1))
	if !safe {
		p.unanalyzed("%s can change what later commands mean", programs.Joined(args).Text)
	}
}

// evaluate plans the builtins that take code, which then runs in this very shell.
func (p *planner) evaluate(args []arg, s *state) {
	name, rest := args[0].Text, args[1:]
	p.Add(programs.Run(args, name == "eval"))
	p.unanalyzed("%s runs code that can change what later commands mean", name)
	if len(rest) > 0 && rest[0].Is("--") {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return
	}
	code := rest[0].TextOrTemplate()
	switch name {
	case "eval":
		code = programs.Joined(rest).TextOrTemplate()
	case "alias":
		_, code, _ = strings.Cut(code, "=")
	case "source", ".":
		if !rest[0].Unknown {
			p.readPath(rest[0].Text, s)
		}
		code = ""
		if p.input.Text != nil {
			code = p.input.Text.TextOrTemplate()
		}
	}
	p.interpret(code, false, *s)
}

// read plans the builtin, which evaluates a subscript in a name as code.
func (p *planner) read(args []arg, s *state) {
	p.harmless(args)
	names := args[1:]
	for len(names) > 0 && !names[0].Unknown && strings.HasPrefix(names[0].Text, "-") {
		// Of these, the last letter takes a value.
		letters := strings.TrimLeft(names[0].Text[1:], "rs")
		names = names[1:]
		switch {
		case letters == "":
		case letters == "a":
			p.hazards.arrays = true
		case len(letters) == 1 && strings.Contains("dnNptu", letters) && len(names) > 0 && !names[0].Splits() && !names[0].Globbed:
			names = names[1:]
		case len(letters) == 1 || !strings.Contains("dnNptu", letters[:1]):
			p.unanalyzed("read -%s is not followed", letters)
		}
	}
	for _, name := range names {
		if p.validName(name, s) {
			p.assignable(name.Text)
			s.set(name.Text, value{})
		}
	}
}

// validName checks that a word which a builtin takes as a variable is only a name.
func (p *planner) validName(name arg, s *state) bool {
	if name.Unknown || !syntax.ValidName(name.Text) {
		p.unanalyzedText(name.Text, s, "%s is taken as a variable, and a subscript in it would run as code")
		return false
	}
	return true
}

// printf finds the two ways in which the builtin assigns: -v and %n.
func (p *planner) printf(args []arg, s *state) {
	p.Add(programs.Run(args, false))
	rest := args[1:]
	if len(rest) > 1 && rest[0].Is("-v") {
		if p.validName(rest[1], s) {
			p.assignable(rest[1].Text)
			s.set(rest[1].Text, value{})
		}
		rest = rest[2:]
	}
	if len(rest) > 0 && rest[0].Is("--") {
		rest = rest[1:]
	}
	if len(rest) == 0 || len(rest) == 1 && !rest[0].Splits() {
		return
	}
	if format := rest[0]; format.Unknown && !format.Numeric || strings.HasPrefix(format.Text, "-v") || storesCount(format.Text) {
		p.unanalyzedText(programs.Joined(args).Text, s, "%s may assign to a variable")
	}
}

func storesCount(format string) bool {
	for {
		_, rest, found := strings.Cut(format, "%")
		if !found {
			return false
		}
		format = strings.TrimLeft(rest, "#'-+ 0123456789.*hjlLtz")
		if strings.HasPrefix(format, "n") {
			return true
		}
		format = strings.TrimPrefix(format, "%")
	}
}
