package lint

import (
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// checkOnDisk says how the files that exist defeat a path pattern of r, or
// returns "". own holds all the patterns of r.
func (l *linter) checkOnDisk(r *policy.Definition, p policy.Pattern, own index) string {
	for _, written := range p.Paths {
		var why string
		if r.Decision == policy.Allow {
			why = l.throughLink(written)
		} else {
			why = l.bareFolder(r, p.Kind, written, own)
		}
		if why != "" {
			return why
		}
	}
	return ""
}

// resolve follows the literal start of a pattern. It fails for a relative one if workspace is empty.
func (l *linter) resolve(written pattern.Path, workspace string) (fspath.Path, error) {
	root := workspace
	switch written.Root {
	case pattern.Absolute:
		return fspath.Resolve(filepath.FromSlash(written.Prefix), false)
	case pattern.Home:
		root = l.home
	}
	// The links that lead to the root are resolved first, since no rule has to name their targets.
	resolved, err := fspath.Resolve(root, false)
	if err != nil {
		return fspath.Path{}, err
	}
	return fspath.Resolve(filepath.Join(resolved.Target, written.Prefix), false)
}

// throughLink warns of an allow pattern that leads through a link in every workspace.
func (l *linter) throughLink(written pattern.Path) string {
	resolved, err := l.resolve(written, "")
	if err != nil || len(resolved.Hops) == 0 {
		return ""
	}
	if _, err := os.Stat(resolved.Target); err != nil {
		return ""
	}
	return "can never match: an allow rule needs the target of a link, which is " + resolved.Target
}

// bareFolder warns of a deny or ask pattern that names a folder whose files the rule leaves open.
func (l *linter) bareFolder(r *policy.Definition, kind policy.Kind, written pattern.Path, own index) string {
	if !written.Glob.Literal() {
		return ""
	}
	folder := pattern.Escape(written.Prefix)
	if written.Root == pattern.Home {
		folder = path.Join("~", folder)
	}
	for _, wildcard := range []string{"**", "*"} {
		contents, err := policy.ParsePattern(kind, path.Join(folder, wildcard), l.home)
		if err == nil && own.covers(contents, false) {
			return ""
		}
	}
	agents := r.Agents
	if agents == nil {
		agents = l.agents
	}
	for _, agent := range agents[:min(len(agents), maxAgentsOnDisk)] {
		if resolved, err := l.resolve(written, l.workspaces[agent]); err == nil && resolved.Dir {
			return fmt.Sprintf("matches the folder %s but nothing in it; write %q", resolved.Target, path.Join(folder, "**"))
		}
	}
	return ""
}

// maxAgentsOnDisk is the number of agents in whose workspaces one pattern is looked up.
const maxAgentsOnDisk = 16
