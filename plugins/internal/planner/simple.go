package planner

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// simple plans a simple command: assignments, a program and its arguments.
func (p *planner) simple(call *syntax.CallExpr, s state, input programs.Input) outcome {
	args := p.words(call.Args, &s)
	p.printed = programs.Output{}
	if len(args) == 0 {
		for _, assign := range call.Assigns {
			p.assignable(assign.Name.Value)
			s.set(assign.Name.Value, p.assigned(assign, &s))
		}
		return eitherWay(s)
	}
	for _, assign := range call.Assigns {
		name := assign.Name.Value
		v := p.assigned(assign, &s)
		if name == "IFS" && args[0].Is("read") {
			continue
		}
		p.Export(name, v.text, s.dir())
		// The next assignment sees it, and in sh some builtins keep it.
		p.mayAssign(name, v, &s)
	}
	p.input = input
	// Showing every program is the planner's main guarantee, so it does not rely on tracked variables.
	if word := call.Args[0]; !args[0].Unknown && !namesProgram(word.Parts) {
		p.unanalyzed("%s stands for a program", p.text(word))
	}
	return p.dispatch(args, s)
}

// namesProgram reports whether a word spells out the last part of a program's path.
func namesProgram(parts []syntax.WordPart) bool {
	named := true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			named = named || strings.Contains(part.Value, "/")
		case *syntax.SglQuoted:
		case *syntax.DblQuoted:
			named = named && namesProgram(part.Parts)
		default:
			named = false
		}
	}
	return named
}

// dispatch plans a command that the shell itself starts, and so may be a builtin.
func (p *planner) dispatch(args []arg, s state) outcome {
	if !args[0].Unknown && !args[0].Globbed {
		if out, ok := p.builtin(listedAsUnknown(args), s); ok {
			p.printed = programs.Output{}
			return out
		}
	}
	p.printed = p.program(args, s.dir())
	if slices.ContainsFunc(args, func(a arg) bool { return a.Optional }) {
		p.printed = programs.Output{}
	}
	return eitherWay(s)
}

// listedAsUnknown returns args with one unknown word for each run of listed names.
// To a builtin such as cd or printf it matters which of them are really there.
func listedAsUnknown(args []arg) []arg {
	if !slices.ContainsFunc(args, func(a arg) bool { return a.Listed }) {
		return args
	}
	args = slices.CompactFunc(slices.Clone(args), func(a, b arg) bool { return a.Listed && b.Listed })
	for i, a := range args {
		if a.Listed {
			args[i] = programs.Unknown("(file names)")
		}
	}
	return args
}

// Start implements [programs.Planner].
func (p *planner) Start(args []arg, dir string) {
	if p.started >= maxStarted {
		p.unanalyzed("commands are nested too deeply to follow")
		// Any of the words may be the program that is started in the end.
		const atEachEnd, shown = 256, 8
		for i := range args {
			if i < atEachEnd || i >= len(args)-atEachEnd {
				p.harmless(args[i:min(i+shown, len(args))])
			}
		}
		return
	}
	p.spend(1 + len(args)/8)
	p.started++
	p.program(args, dir)
	p.started--
}

// Launch implements [programs.Planner].
func (p *planner) Launch(launcher []sdk.Word, args []arg, dir string) {
	if p.launcher == nil {
		p.launcher = launcher
		defer func() { p.launcher = nil }()
	}
	p.Start(args, dir)
}

// speculate is Start for a command that only deny and ask rules are to see.
func (p *planner) speculate(args []arg, dir string) {
	speculative := p.speculative
	p.speculative = true
	p.Start(args, dir)
	p.speculative = speculative
}

// program plans a command that is not a builtin, and returns what is known of its output.
func (p *planner) program(args []arg, dir string) programs.Output {
	// Only the first program to be planned is sure to get the whole of the pipe.
	piped := p.piped
	p.piped = programs.Output{}
	args = p.withoutOptional(args, dir)
	if args[0].Unknown || args[0].Globbed {
		p.unanalyzed("%s stands for a program that is not known", args[0].Text)
	}
	if args[0].Unknown && len(args) > 1 && args[0].Splits() {
		p.speculate(args[1:], dir) // the first word may expand to nothing
	}
	if !args[0].Unknown && strings.Contains(args[0].Text, "/") {
		// The host ties a remembered approval to this file. So it is shown even if
		// it is not there yet, and a path that is too long is not passed over.
		file := disk.Join(dir, args[0].Text)
		p.Add(sdk.Effect{Kind: sdk.KindRead, Path: file, Possible: len(file) <= disk.MaxPath})
	}
	if p.wrapped(args, dir) {
		return programs.Output{}
	}
	input := p.input
	if name := args[0].Text; name == "xargs" || name == "find" || name == "parallel" {
		p.input = programs.Input{}
	}
	result := programs.Plan(p, args, dir, piped)
	if !result.Complete {
		p.changes.some, p.changes.unseen = true, true
	}
	p.input = input
	return result.Output
}

// withoutOptional plans a command without the listed names that it may not get:
// with no file, `grep -r` reads the working directory. It returns the command with them.
func (p *planner) withoutOptional(args []arg, dir string) []arg {
	optional := func(a arg) bool { return a.Optional }
	if !slices.ContainsFunc(args, optional) {
		return args
	}
	if rest := slices.DeleteFunc(slices.Clone(args), optional); len(rest) > 0 {
		p.Start(rest, dir)
	}
	args = slices.Clone(args)
	for i := range args {
		args[i].Optional = false
	}
	return args
}

// wrapped plans args if they start with one of the operator's wrappers.
func (p *planner) wrapped(args []arg, dir string) bool {
	for _, wrapper := range p.opts.Settings.Wrappers {
		command, ok := afterWrapper(wrapper, args)
		if !ok {
			continue
		}
		p.Add(programs.Run(args, !strings.Contains(args[0].Text, "/")))
		for len(command) > 1 && strings.HasPrefix(command[0].Start(), "-") {
			if !command[0].Is("--") {
				p.unanalyzed("the option %s of the wrapper %s is not known", command[0].Text, wrapper)
			}
			command = command[1:]
		}
		p.Start(command, dir)
		return true
	}
	return false
}

// afterWrapper returns the command that follows a wrapper's words, if there is one.
func afterWrapper(wrapper string, args []arg) ([]arg, bool) {
	i := 0
	for word := range strings.FieldsSeq(wrapper) {
		if i == len(args) {
			return nil, false
		}
		a := args[i]
		switch {
		case i == 0 && !a.Unknown && programs.BaseName(a.Text) == word:
		case i > 0 && (a.Is(word) || word == anyWord && !a.Splits() && !a.Globbed):
		default:
			return nil, false
		}
		i++
	}
	return args[i:], i > 0 && i < len(args)
}
