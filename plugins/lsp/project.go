package lsp

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/tree"
	"github.com/errand/errand/sdk"
)

// project is a folder of the workspace, and the language that one server serves there.
type project struct {
	language
	root string
	// files are those of the call that belong to it, as absolute paths.
	files []string
	// installed says that the server was found, and so that the call plans to run it.
	installed bool
}

// projects are those that one call needs.
type projects []*project

// addFile adds a source file to its project, and reports whether it has a language.
func (all *projects) addFile(call *sdk.Call, path string) bool {
	for _, l := range languages(call.Config) {
		if l.isSource(path) {
			p := all.add(l, projectRoot(call, l, filepath.Dir(path)))
			p.files = append(p.files, path)
			return true
		}
	}
	return false
}

func (all *projects) add(l language, root string) *project {
	for _, p := range *all {
		if p.name == l.name && p.root == root {
			return p
		}
	}
	p := &project{language: l, root: root}
	*all = append(*all, p)
	return p
}

// projectRoot returns the top of the project that a folder belongs to. It is
// never above the workspace, whose server also answers for files outside it.
func projectRoot(call *sdk.Call, l language, dir string) string {
	workspace := call.Session.Workspace
	for _, name := range l.rootFiles {
		for at := dir; at != workspace && fspath.Within(at, workspace); at = filepath.Dir(at) {
			if exists(filepath.Join(at, name)) {
				return at
			}
		}
		if exists(filepath.Join(workspace, name)) {
			break
		}
	}
	return workspace
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// findProjects looks for projects near the top of the workspace, the highest
// first. A language that has sources there and no project has one at the top.
func findProjects(call *sdk.Call) projects {
	const maxDepth, maxFolders = 2, 500
	workspace := call.Session.Workspace
	inForce := languages(call.Config)
	var found, unmarked projects
	queue := []string{workspace}
	for visited := 0; len(queue) > 0 && visited < maxFolders; visited++ {
		dir := queue[0]
		queue = queue[1:]
		depth := strings.Count(dir[len(workspace):], string(filepath.Separator))
		entries, _ := os.ReadDir(dir) // a folder that cannot be read has no project
		for _, entry := range entries {
			if entry.IsDir() && depth < maxDepth && !tree.Skips(entry.Name()) {
				queue = append(queue, filepath.Join(dir, entry.Name()))
			}
			for _, l := range inForce {
				if slices.Contains(l.rootFiles, entry.Name()) {
					found.add(l, projectRoot(call, l, dir))
				} else if l.isSource(entry.Name()) {
					unmarked.add(l, workspace)
				}
			}
		}
	}
	unmarked = slices.DeleteFunc(unmarked, func(u *project) bool {
		return slices.ContainsFunc(found, func(p *project) bool { return p.name == u.name })
	})
	return append(found, unmarked...)
}

// clientOptions returns the options of the project's server.
func (p *project) clientOptions() client.Options {
	options := p.options
	options.Root = p.root
	if p.name != "python" {
		return options
	}
	// Servers look for packages with the python on the PATH, which is not the project's.
	for _, environment := range []string{".venv", "venv"} {
		python := filepath.Join(p.root, environment, "bin", "python")
		if exists(python) {
			options.Settings = overlay(map[string]any{"python": map[string]any{"pythonPath": python}}, options.Settings)
			break
		}
	}
	return options
}

// setupStamps returns the stamps of what the server must start again for.
func (p *project) setupStamps() map[string]filestamp.Stamp {
	stamps := map[string]filestamp.Stamp{}
	for _, pattern := range p.restartOn {
		names, _ := fs.Glob(os.DirFS(p.root), pattern) // the patterns are well formed
		for _, name := range names {
			if info, err := os.Stat(filepath.Join(p.root, name)); err == nil {
				stamps[name] = filestamp.Of(info)
			}
		}
	}
	return stamps
}

// listsItsSources reports whether the server can find the project's sources by itself.
func (p *project) listsItsSources() bool {
	return len(p.sourceLists) == 0 || slices.ContainsFunc(p.sourceLists, func(name string) bool { return exists(filepath.Join(p.root, name)) })
}
