package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// resolvedPath is where a path leads, and how.
type resolvedPath struct {
	name, real string
	// steps are the links that were followed, and the folders that were left through
	// "..". Whoever can replace one decides where the name leads.
	steps []string
}

// layOut resolves the paths of spec. Landlock can only grant, so it cannot keep
// one path out of a folder that it makes writable: such a layout is refused.
func layOut(spec *Spec) (*Rules, error) {
	writable, writableErr := resolveAll(append([]string{spec.Workspace}, spec.Writable...)...)
	hidden, hiddenErr := resolveAll(spec.Hidden...)
	protected, protectedErr := resolveAll(spec.Protected...)
	temps, tempErr := resolveAll(spec.TempBase)
	if err := cmp.Or(writableErr, hiddenErr, protectedErr, tempErr); err != nil {
		return nil, err
	}
	temp := temps[0]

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

func keepApart(w resolvedPath, what string, guarded []resolvedPath, kind string) error {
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

func (p resolvedPath) passesThrough(dir string) bool {
	return slices.ContainsFunc(p.steps, func(step string) bool { return step != dir && fspath.Within(step, dir) })
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(name, dir) })
}

// outermost returns where the paths lead, but for those inside another.
func outermost(paths []resolvedPath) (list []string) {
	for _, p := range paths {
		if !withinAny(p.real, list) {
			list = append(slices.DeleteFunc(list, func(dir string) bool { return fspath.Within(dir, p.real) }), p.real)
		}
	}
	return list
}

func resolveAll(names ...string) ([]resolvedPath, error) {
	paths := make([]resolvedPath, len(names))
	for i, name := range names {
		resolved, err := fspath.Resolve(name, false)
		if err != nil {
			return nil, &Refusal{Reason: fmt.Sprintf("the sandbox's path %q cannot be used: %v", name, err), Fix: "correct it"}
		}
		paths[i] = resolvedPath{name: name, real: resolved.Target, steps: foldersLeft(name)}
		for _, hop := range resolved.Hops {
			target, _ := os.Readlink(hop.Link) // it was read a moment ago
			if !path.IsAbs(target) {
				target = path.Dir(hop.Link) + "/" + target
			}
			paths[i].steps = slices.Concat(paths[i].steps, []string{hop.Link}, foldersLeft(target))
		}
	}
	return paths, nil
}

// foldersLeft returns the folders that an absolute path leaves through "..".
func foldersLeft(name string) (folders []string) {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if part != ".." {
			continue
		}
		if left, err := fspath.Resolve("/"+strings.Join(parts[:i], "/"), false); err == nil {
			folders = append(folders, left.Target)
		}
	}
	return folders
}
