package confine

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/errand/errand/sdk"
)

// FirstReadable returns the index of the first of some denied files that a command
// might read all the same, or -1 if each gets a cover. It vouches only for
// untracked files in the repository that are covered one by one.
func (b *Boundary) FirstReadable(denied []string) int {
	l := b.layout()
	reads := b.Judge.Denials(sdk.KindRead)
	visible := slices.Concat(l.visible, resolveAll(l.visible))
	byRepository := map[repository][]string{}
	for i, path := range denied {
		dir := filepath.Dir(path)
		if !withinAny(path, l.trees) || isGitData(dir) || !reads.File(path) || reads.Folder(dir) || withinAny(path, visible) {
			return i
		}
		// A file that git has stopped tracking may have no cover yet.
		if _, ok := b.leftReadable.Load(path); ok {
			return i
		}
		if repo, ok := findRepository(dir); ok {
			byRepository[repo] = append(byRepository[repo], path)
		}
	}
	tracked := map[string]bool{}
	for repo, paths := range byRepository {
		maps.Copy(tracked, b.askGit(repo, paths).tracked)
	}
	return slices.IndexFunc(denied, func(path string) bool { return tracked[path] })
}
