package planner

import (
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// searchPaths list folders from which a language loads the project's own code.
const searchPaths = " PYTHONPATH MYPYPATH NODE_PATH "

// cachePaths name a folder or a file in which a tool keeps what it can make again.
const cachePaths = ` XDG_CACHE_HOME GOCACHE GOMODCACHE GOTMPDIR GOCOVERDIR GOLANGCI_LINT_CACHE STATICCHECK_CACHE
 npm_config_cache NPM_CONFIG_CACHE YARN_CACHE_FOLDER BUN_INSTALL_CACHE_DIR NODE_COMPILE_CACHE NODE_V8_COVERAGE
 UV_CACHE_DIR PIP_CACHE_DIR POETRY_CACHE_DIR PYTHONPYCACHEPREFIX MYPY_CACHE_DIR RUFF_CACHE_DIR BLACK_CACHE_DIR COVERAGE_FILE
 CARGO_TARGET_DIR CCACHE_DIR MISE_CACHE_DIR
`

func isPathVariable(name string) bool { return listed(searchPaths, name) || listed(cachePaths, name) }

// exportPaths plans a value for a path variable, and reports whether it is
// harmless: all of it stays in the workspace or among the temporary files.
func (p *planner) exportPaths(name, text, dir string) bool {
	p.pathsExported = true
	if text == "" {
		return false
	}
	effect, paths := sdk.Effect{Kind: sdk.KindWrite, Possible: true}, []string{text}
	if listed(searchPaths, name) {
		effect.Kind, paths = sdk.KindRead, strings.Split(text, ":")
	}
	for _, path := range paths {
		effect.Path = disk.Join(dir, path)
		// Some tools expand ~ and variables themselves.
		if strings.HasPrefix(path, "~") || strings.Contains(path, "$") || !p.InWorkspace(effect.Path, false) && !p.isTemporary(effect.Path) {
			return false
		}
		p.access(effect)
	}
	return true
}

// isTemporary reports whether a path leads into /tmp or $TMPDIR, and not into a home folder there.
func (p *planner) isTemporary(path string) bool {
	target, ok := p.disk.Target(path, false)
	home, _ := p.disk.Target(p.opts.Home, false)
	if !ok || fspath.Within(target, home) {
		return false
	}
	own, _ := p.getenv("TMPDIR")
	for _, dir := range [...]string{"/tmp", own} {
		if resolved, ok := p.disk.Target(dir, false); ok && fspath.Within(target, resolved) {
			return true
		}
	}
	return false
}
