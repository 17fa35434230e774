package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// roots are the folders that patterns start from. They are resolved once, so that a command
// cannot move the workspace by turning it into a link.
type roots struct {
	caller          Caller
	workspace, home string
	// hasInside is false for a workspace at or above the home folder.
	hasInside bool
	// ownLinks lead to the workspace or the home folder. A path through one is not another name for a file.
	ownLinks []string
	// state is the state folder's folded key.
	state    string
	hasState bool
}

func newRoots(caller Caller) *roots {
	p := &roots{caller: caller}
	p.workspace, p.home = p.resolveOwn(caller.Workspace), p.resolveOwn(caller.Home)
	p.hasInside = p.workspace != "" && (p.home == "" || !keyWithin(foldedKey(p.home), foldedKey(p.workspace)))
	if state, err := fspath.Resolve(caller.StateDir, false); err == nil {
		p.state, p.hasState = foldedKey(state.Target), true
	}
	return p
}

// resolveOwn returns where a folder of the caller is, and notes the links on the way.
func (p *roots) resolveOwn(folder string) string {
	resolved, _ := fspath.Resolve(folder, false)
	for _, hop := range resolved.Hops {
		p.ownLinks = append(p.ownLinks, hop.Link)
	}
	return resolved.Target
}

func (p *roots) inside(target string) bool {
	return p.hasInside && keyWithin(slashed(target), slashed(p.workspace))
}

// names returns the folded key of each name of a file, its target's first.
func (p *roots) names(file fspath.Path) []string {
	names := append(make([]string, 0, 1+len(file.Hops)), foldedKey(file.Target))
	for _, hop := range file.Hops {
		if !slices.Contains(p.ownLinks, hop.Link) {
			names = append(names, foldedKey(hop.Name))
		}
	}
	return names
}

// base returns the folder where a pattern's wildcards start, or "" if it has none here.
func (p *roots) base(path pattern.Path) string {
	root := p.workspace
	switch path.Root {
	case pattern.Absolute:
		base, _ := filepath.Abs(path.Prefix) // on Windows, this adds the drive
		return base
	case pattern.Home:
		root = p.home
	}
	if root == "" {
		return ""
	}
	return filepath.Join(root, path.Prefix)
}

// slashed writes a clean, absolute path with a slash before each name, on any
// system. The root is therefore the empty string.
func slashed(path string) string {
	path = strings.TrimSuffix(filepath.ToSlash(path), "/")
	if path != "" && path[0] != '/' {
		return "/" + path
	}
	return path
}

// key is the form in which allow rules compare paths. HCL normalizes its
// strings, so paths have to follow.
func key(path string) string { return norm.NFC.String(slashed(path)) }

// foldedKey is the form in which deny and ask rules compare paths: a [key] that
// ignores case where the system does.
func foldedKey(path string) string { return pattern.Fold(key(path)) }

// below returns the part of one key that lies below another.
func below(path, dir string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok || rest == "" {
		return "", ok
	}
	return rest[1:], rest[0] == '/'
}

// keyWithin is [fspath.Within] for keys, which are not paths of the system: they
// have forward slashes everywhere, and the root is empty.
func keyWithin(path, dir string) bool {
	_, ok := below(path, dir)
	return ok
}
