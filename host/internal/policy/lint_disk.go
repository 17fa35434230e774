package policy

import (
	"fmt"
	"os"
	"path"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
)

// locate resolves the literal start of a pattern. It fails for a relative one without a workspace.
func (p *Policy) locate(written pattern.Path, workspace string) (fspath.Path, error) {
	return fspath.Resolve(newPlaces(Scope{Workspace: workspace, Home: p.options.Home}).base(written), false)
}

// throughLink says so if an allow pattern that means the same in every workspace leads through a link.
func (p *Policy) throughLink(written pattern.Path) string {
	resolved, err := p.locate(written, "")
	if err != nil || len(resolved.Hops) == 0 {
		return ""
	}
	if _, err := os.Stat(resolved.Target); err != nil {
		return ""
	}
	return "can never match: an allow rule needs the target of a link, which is " + resolved.Target
}

// bareFolder says so if a deny or ask pattern names a folder whose files the rule leaves open.
func (p *Policy) bareFolder(r *rule, kind string, written pattern.Path) string {
	if !written.Glob.Literal() {
		return ""
	}
	folder := pattern.Escape(written.Prefix)
	if written.Root == pattern.Home {
		folder = path.Join("~", folder)
	}
	for _, contents := range [...]string{"**", "*"} {
		var one patterns
		if one.add(kind, path.Join(folder, contents), p.options.Home) == nil && r.cover(one, false) {
			return ""
		}
	}
	for _, agent := range p.options.Agents {
		if resolved, err := p.locate(written, p.options.Workspaces[agent]); err == nil && resolved.Dir && r.binds(agent) {
			return fmt.Sprintf("matches the folder %s but nothing in it; write %q", resolved.Target, path.Join(folder, "**"))
		}
	}
	return ""
}
