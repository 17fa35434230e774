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

// layOut resolves the paths of spec, and refuses a layout that cannot be enforced.
func layOut(spec *Spec) (*Rules, error) {
	writable, err := resolveAll(append([]string{spec.Workspace}, spec.Writable...)...)
	if err != nil {
		return nil, err
	}
	if err := checkLinks(writable); err != nil {
		return nil, err
	}
	rules := &Rules{
		Writable: outermost(writable), TempDir: spec.TempDir, Reserved: spec.Reserved,
		IPSockets: spec.Network || spec.Namespaces, OwnNetwork: spec.Namespaces && !spec.Network, Namespaces: spec.Namespaces,
	}
	if spec.Namespaces {
		// The supervisor needs /proc and /dev, so no mount covers anything in them.
		rules.Hidden = slices.DeleteFunc(slices.Clone(spec.Hidden), func(name string) bool { return !withinAny(name, KernelFolders) })
		return rules, nil
	}
	hidden, hiddenErr := resolveAll(spec.Hidden...)
	protected, protectedErr := resolveAll(spec.Protected...)
	if err := cmp.Or(hiddenErr, protectedErr); err != nil {
		return nil, err
	}
	for i, w := range writable {
		what := describeWritable(writable, i)
		if err := cmp.Or(keepApart(w, what, hidden, "the hidden path"), keepApart(w, what, protected, "errand's own")); err != nil {
			return nil, err
		}
	}
	for _, p := range slices.Concat(hidden, protected) {
		if fspath.Within(spec.TempDir, p.real) {
			return nil, &Refusal{
				Reason: fmt.Sprintf("the temporary folder is inside %s, which commands may not use", p.name),
				Fix:    "set TMPDIR to another folder in the environment block",
			}
		}
	}
	rules.Hidden = outermost(hidden)
	return rules, nil
}

// KernelFolders are where a path is hidden by the [Launcher], and never by a mount.
var KernelFolders = []string{"/proc", "/dev"}

func describeWritable(writable []resolvedPath, i int) string {
	if i == 0 {
		return "the workspace " + writable[i].name
	}
	return "the writable path " + writable[i].name
}

// checkLinks refuses a writable path that a command could redirect.
func checkLinks(writable []resolvedPath) error {
	for i, w := range writable {
		for _, other := range writable {
			if other.passesThrough(w.real) && !fspath.Within(other.real, w.real) {
				return &Refusal{
					Reason: fmt.Sprintf("%s is reached through a link in %s, which a command could point anywhere", other.name, describeWritable(writable, i)),
					Fix:    "name the folder that it should lead to, if that is " + other.real,
				}
			}
		}
	}
	return nil
}

// keepApart refuses a guarded path that overlaps a writable one. Without mounts,
// access can be granted to a folder but not taken back from a part of it.
func keepApart(w resolvedPath, what string, guarded []resolvedPath, kind string) error {
	for _, g := range guarded {
		switch {
		case fspath.Within(g.real, w.real) || g.passesThrough(w.real):
			return &Refusal{
				Reason: fmt.Sprintf("%s %s is inside %s, where a sandbox without user namespaces cannot guard it", kind, g.name, what),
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
