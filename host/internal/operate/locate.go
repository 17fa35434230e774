package operate

import (
	"cmp"
	"path/filepath"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/fspath"
)

// Locate returns the workspace that a session with these options would have, and
// paths made absolute, both as a selection of changes takes them. None need exist any
// more. A relative path starts at the folder from if that is in the workspace,
// and else at the workspace.
func Locate(host *app.Host, opts app.SessionOptions, from string, paths []string) (workspace string, resolved []string, err error) {
	agent, err := host.Config().Agent(opts.Agent)
	if err != nil && opts.Agent != "" {
		return "", nil, err
	}
	workspace = opts.Workspace
	if agent != nil {
		workspace = cmp.Or(workspace, agent.WorkingDirectory)
	}
	workspace, err = resolvePath(cmp.Or(workspace, "."), false)
	if err != nil {
		return "", nil, err
	}
	base, err := resolvePath(cmp.Or(from, workspace), false)
	if err != nil || !fspath.Within(base, workspace) {
		base = workspace
	}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(base, path)
		}
		// A link is named itself, since it may be what changed.
		path, err = resolvePath(path, true)
		if err != nil {
			return "", nil, err
		}
		resolved = append(resolved, path)
	}
	return workspace, resolved, nil
}

func resolvePath(path string, noFollow bool) (string, error) {
	path, err := config.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := fspath.Resolve(path, noFollow)
	return resolved.Target, err
}
