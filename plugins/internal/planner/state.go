package planner

import "slices"

const (
	maxDirs      = 8
	maxVariables = 64
	maxValue     = 4096
)

// state is what is known about a shell at one point of a command. Its slices
// are shared between states, and never changed in place.
type state struct {
	// dirs are the folders that the shell may be in, as $PWD spells them.
	dirs []string
	// previous is where `cd -` goes, and pushed where popd does. They are empty when not known.
	previous string
	pushed   []string
	// variables are those that the command has set.
	variables []variable
	// incomplete says that it may also have set variables that are not listed.
	incomplete bool
	// unreachable says that this point is never reached. What follows is planned all the same.
	unreachable bool
}

type variable struct {
	name string
	value
}

// value is what is known about a variable or an expansion.
type value struct {
	text  string
	known bool
	// numeric says that the value is empty or a whole number, known or not.
	numeric bool
	// unset says that nothing has given the variable a value.
	unset bool
	// inert says the same of an unknown value as [programs.Arg.Inert] does.
	inert bool
	// list says that numeric holds only of each word that the value splits into.
	list bool
}

func knownValue(text string) value {
	return value{text: text, known: true, numeric: isNumber(text) || text == ""}
}

var (
	someNumber  = value{numeric: true}
	someNumbers = value{numeric: true, list: true}
)

func isNumber(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}

// safeInArithmetic reports whether arithmetic on the value cannot run code.
func (v value) safeInArithmetic() bool { return v.numeric || v.unset }

// either is what is known about something that is one of two values.
func either(a, b value) value {
	if a == b {
		return a
	}
	return value{numeric: a.safeInArithmetic() && b.safeInArithmetic()}
}

// dir is the working directory within a statement, which is planned once for each.
func (s *state) dir() string { return s.dirs[0] }

func (s *state) find(name string) int {
	return slices.IndexFunc(s.variables, func(v variable) bool { return v.name == name })
}

func (s *state) set(name string, v value) {
	if len(v.text) > maxValue {
		v = value{}
	}
	i := s.find(name)
	switch {
	case i >= 0 && s.variables[i].value == v:
	case i >= 0:
		s.variables = slices.Clone(s.variables)
		s.variables[i].value = v
	case len(s.variables) < maxVariables:
		s.variables = append(slices.Clip(s.variables), variable{name, v})
	default:
		s.incomplete = true
	}
}

func (s state) unreached() state {
	s.unreachable = true
	return s
}

func (s *state) equal(other *state) bool {
	return s.previous == other.previous && s.incomplete == other.incomplete && s.unreachable == other.unreachable &&
		slices.Equal(s.dirs, other.dirs) && slices.Equal(s.pushed, other.pushed) && sameVariables(s.variables, other.variables)
}

func sameVariables(a, b []variable) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// join is what is known after either of two paths.
func (p *planner) join(a, b state) state {
	if a.unreachable != b.unreachable {
		if a.unreachable {
			return b
		}
		return a
	}
	if p.overLimit() {
		return b
	}
	for _, dir := range b.dirs {
		switch {
		case slices.Contains(a.dirs, dir):
		case len(a.dirs) < maxDirs:
			a.dirs = append(slices.Clip(a.dirs), dir)
		default:
			p.unanalyzed("the working directory is not known after so many changes")
		}
	}
	if a.previous != b.previous {
		a.previous = ""
	}
	if !slices.Equal(a.pushed, b.pushed) {
		a.pushed = nil
	}
	if !sameVariables(a.variables, b.variables) {
		p.spend(len(a.variables) / 4)
		before := a
		for _, variables := range [...][]variable{before.variables, b.variables} {
			for _, v := range variables {
				a.set(v.name, either(p.lookup(&before, v.name), p.lookup(&b, v.name)))
			}
		}
	}
	a.incomplete = a.incomplete || b.incomplete
	return a
}

// outcome is the state after a statement, if it succeeds and if it fails.
type outcome struct{ ok, failed state }

// eitherWay is the outcome of a statement whose success makes no difference to the state.
func eitherWay(s state) outcome { return outcome{s, s} }

func (p *planner) after(o outcome) state { return p.join(o.ok, o.failed) }

func (p *planner) merge(a, b outcome) outcome {
	return outcome{p.join(a.ok, b.ok), p.join(a.failed, b.failed)}
}

// collect joins s into *into, which is nil until the first call.
func (p *planner) collect(into **state, s state) {
	if *into != nil {
		s = p.join(**into, s)
	}
	*into = &s
}

// including returns s joined with other, which may be nil.
func (p *planner) including(s state, other *state) state {
	if other == nil {
		return s
	}
	return p.join(s, *other)
}
