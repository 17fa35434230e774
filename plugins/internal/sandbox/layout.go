package sandbox

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// place is where a path leads, and how.
type place struct {
	name, real string
	// steps is every location on the way, links included. Whoever can replace
	// one decides where the name leads.
	steps []string
}

// layOut resolves the paths of spec. Landlock can only grant, so it cannot keep
// one path out of a folder that it makes writable: such a layout is refused.
func layOut(spec *Spec) (*Rules, error) {
	r := resolver{links: map[string]string{}}
	writable := r.all(append([]string{spec.Workspace}, spec.Writable...))
	hidden, protected, temp := r.all(spec.Hidden), r.all(spec.Protected), r.resolve(spec.TempBase)
	if r.err != nil {
		return nil, r.err
	}

	for i, w := range writable {
		what := "the writable path " + w.name
		if i == 0 {
			what = "the workspace " + w.name
		}
		for _, other := range writable {
			if other.passesThrough(w.real) && !fspath.Within(other.real, w.real) {
				return nil, &Refusal{
					Reason: fmt.Sprintf("%s is reached through a link in %s, which a command could point anywhere", other.name, what),
					Fix:    "name the folder that it should lead to, if that is " + other.real,
				}
			}
		}
		if err := keepApart(w, what, hidden, "the hidden path"); err != nil {
			return nil, err
		}
		if err := keepApart(w, what, protected, "errand's own"); err != nil {
			return nil, err
		}
	}
	for _, p := range slices.Concat(hidden, protected) {
		if fspath.Within(temp.real, p.real) {
			return nil, &Refusal{
				Reason: fmt.Sprintf("the temporary folder %s is inside %s, which commands may not use", temp.name, p.name),
				Fix:    "set TMPDIR to another folder in the environment block",
			}
		}
	}
	return &Rules{Writable: outermost(writable), Hidden: outermost(hidden), TempBase: temp.real, Network: spec.Network}, nil
}

func keepApart(w place, what string, guarded []place, kind string) error {
	for _, g := range guarded {
		switch {
		case fspath.Within(g.real, w.real) || g.passesThrough(w.real):
			return &Refusal{
				Reason: fmt.Sprintf("%s %s is inside %s, where the sandbox cannot guard it", kind, g.name, what),
				Fix:    "move it out, or make a narrower folder writable",
			}
		case fspath.Within(w.real, g.real):
			return &Refusal{
				Reason: fmt.Sprintf("%s is inside %s %s", what, kind, g.name),
				Fix:    "move one out of the other",
			}
		}
	}
	return nil
}

func (p place) passesThrough(dir string) bool {
	return slices.ContainsFunc(p.steps, func(step string) bool { return step != dir && fspath.Within(step, dir) })
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(name, dir) })
}

// outermost returns where the places lead, but for those inside another.
func outermost(places []place) (list []string) {
	for _, p := range places {
		if !withinAny(p.real, list) {
			list = append(slices.DeleteFunc(list, func(dir string) bool { return fspath.Within(dir, p.real) }), p.real)
		}
	}
	return list
}

// resolver follows links in paths whose ends need not exist.
type resolver struct {
	links map[string]string // the target of each location seen, or "" if it is no link
	err   error
}

func (r *resolver) all(names []string) []place {
	places := make([]place, len(names))
	for i, name := range names {
		places[i] = r.resolve(name)
	}
	return places
}

func (r *resolver) resolve(name string) place {
	const maxLinks = 40
	p := place{name: name, real: "/"}
	if !path.IsAbs(name) {
		r.err = &Refusal{Reason: fmt.Sprintf("the sandbox's path %q is not absolute", name), Fix: "give it in full"}
	}
	for rest, followed := name, 0; rest != "" && r.err == nil; {
		var part string
		if part, rest, _ = strings.Cut(rest, "/"); part == "" {
			continue
		}
		next := path.Join(p.real, part)
		p.steps = append(p.steps, next)
		target := r.target(next)
		if target == "" {
			p.real = next
			continue
		}
		if followed++; followed > maxLinks {
			r.err = &Refusal{Reason: "the symbolic links in " + name + " form a loop", Fix: "mend them"}
		}
		if rest = target + "/" + rest; path.IsAbs(target) {
			p.real = "/"
		}
	}
	return p
}

func (r *resolver) target(location string) string {
	target, seen := r.links[location]
	if !seen {
		// It fails for what is no link, and for what a command could not follow either.
		target, _ = os.Readlink(location)
		r.links[location] = target
	}
	return target
}
