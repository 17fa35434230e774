package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// protectedPath is one of errand's own files or folders.
type protectedPath struct {
	path string
	// target is where it really is, and links are the symbolic links on the way,
	// all as [foldedKey] writes them.
	target string
	links  []string
	why    string
	// inAnyWorkspace is set for one of [Caller.ClientSettings].
	inAnyWorkspace bool
}

const (
	whyOwnFile    = "no tool may change errand's configuration, state, plugins or programs"
	whyConnection = "no tool may change the settings that connect a client to errand"
)

const whyHoldsState = "it holds errand's state folder, which no tool may read; name a smaller folder"

// protection says why an effect is denied whatever the rules say. It returns "" if it is not.
func (ev *evaluation) protection(e sdk.Effect, f file) string {
	if e.Kind == sdk.KindWrite {
		return ev.writeProtection(e, f)
	}
	state := ev.roots.state
	switch {
	case !ev.roots.hasState:
	case f.within(state) || f.Shared && hardLinked(f.Target, ev.roots.caller.StateDir):
		return "no tool may read errand's state folder"
	case e.Tree && !e.Possible && !e.Listed && f.holds(state, e.SkipHidden):
		return whyHoldsState
	}
	return ""
}

func (ev *evaluation) writeProtection(e sdk.Effect, f file) string {
	if f.Opaque && filepath.Base(f.Target) == "exe" {
		return "no tool may change errand's own programs"
	}
	if f.isProjectFile() {
		return whyProjectFile
	}
	if ev.protected == nil {
		ev.protected = lookUpProtected(ev.roots.caller)
	}
	// Removing or replacing a folder or a link changes all that is reached through it.
	reachesBelow := (e.Tree || e.NoFollow) && !e.Possible
	for _, p := range ev.protected {
		if f.within(p.target) || slices.Contains(p.links, f.names[0]) || f.Shared && hardLinked(f.Target, p.path) {
			return p.why
		}
		if p.inAnyWorkspace && keyWithin(foldedKey(ev.roots.caller.Workspace), f.names[0]) {
			continue
		}
		holds := func(path string) bool { return f.holds(path, e.SkipHidden) }
		if reachesBelow && (holds(p.target) || slices.ContainsFunc(p.links, holds)) {
			return "it holds " + quote(p.path) + ", and " + p.why
		}
	}
	return ""
}

func lookUpProtected(caller Caller) []protectedPath {
	return slices.Concat(
		resolveProtected(append([]string{caller.StateDir}, caller.Protected...), protectedPath{why: whyOwnFile}),
		resolveProtected(existing(caller.ProjectFiles), protectedPath{why: whyProjectFile}),
		resolveProtected(caller.Connections, protectedPath{why: whyConnection}),
		resolveProtected(caller.ClientSettings, protectedPath{why: whyConnection, inAnyWorkspace: true}),
	)
}

// resolveProtected fills in a copy of kind for each name.
func resolveProtected(names []string, kind protectedPath) (paths []protectedPath) {
	for _, path := range names {
		if path == "" {
			continue
		}
		// An absolute path is not cleaned, because a .. in it may follow a link.
		if !filepath.IsAbs(path) {
			if abs, err := filepath.Abs(path); err == nil {
				path = abs
			}
		}
		resolved, err := fspath.Resolve(path, false)
		if err != nil {
			resolved.Target = filepath.Clean(path)
		}
		p := kind
		p.path = path
		p.target = foldedKey(resolved.Target)
		for _, hop := range resolved.Hops {
			p.links = append(p.links, foldedKey(hop.Link))
		}
		paths = append(paths, p)
	}
	return paths
}

func (f file) within(dir string) bool {
	return slices.ContainsFunc(f.names, func(name string) bool { return keyWithin(name, dir) })
}

// holds reports whether a walk of f would reach path.
func (f file) holds(path string, skipHidden bool) bool {
	rel, ok := below(path, f.names[0])
	return ok && (!skipHidden || !strings.Contains("/"+rel, "/."))
}

// hardLinked reports whether path is another name for the protected file, or
// for one directly in the protected folder or its bin folder.
func hardLinked(path, protected string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	candidates := []string{protected}
	for _, dir := range []string{protected, filepath.Join(protected, "bin")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.ContainsFunc(candidates, func(candidate string) bool {
		other, err := os.Stat(candidate)
		return err == nil && os.SameFile(info, other)
	})
}
