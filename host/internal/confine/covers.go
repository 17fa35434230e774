package confine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
)

// coverPlan is how the files of a session are guarded at one moment.
type coverPlan struct {
	covers []namespace.Cover
	// covered has the paths of the covers, and hidden those that cannot be read.
	covered, hidden map[string]bool
	// reserved may not be created.
	reserved []string
	// watched are the paths whose appearance or replacement outdates the plan.
	watched map[string]bool
	// openedUp are hidden folders that hold tracked files, and are covered entry by entry.
	openedUp []string
}

// dependsOn reports whether a change at a path outdates the plan.
func (p *coverPlan) dependsOn(path string) bool {
	return p.watched[path] || withinAny(path, p.openedUp)
}

// watch makes the plan depend on the paths, and on every folder and link on the way to them.
func (p *coverPlan) watch(w *watcher, paths []string) {
	if p.watched == nil {
		p.watched = map[string]bool{}
	}
	added := map[string]bool{}
	for _, path := range paths {
		for _, name := range append(linksTo(path), resolve(path)) {
			p.watched[name] = true
			for _, dir := range ancestors.Of(name) {
				if !added[dir] {
					added[dir], p.watched[dir] = true, true
					w.add(dir)
				}
			}
		}
	}
}

// linksTo returns the symbolic links that are followed on the way along a path.
func linksTo(path string) (links []string) {
	resolved, _ := fspath.Resolve(path, false) // a path that leads nowhere needs no guard
	for _, hop := range resolved.Hops {
		links = append(links, hop.Link)
	}
	return links
}

// coverPlanner builds a [coverPlan].
type coverPlanner struct {
	*coverPlan
	boundary *Boundary
	scanner  *scanner
	// previous is the plan that this one replaces.
	previous *coverPlan
	pinned   map[string]bool
}

func planCovers(b *Boundary, s *scanner, previous *coverPlan) *coverPlan {
	p := coverPlanner{
		coverPlan: &coverPlan{covered: map[string]bool{}, hidden: map[string]bool{}},
		boundary:  b, scanner: s, previous: previous, pinned: map[string]bool{},
	}
	hidden := slices.DeleteFunc(slices.Clone(b.layout().hidden), func(path string) bool {
		return withinAny(path, sandbox.KernelFolders) && !fspath.Within(path, sharedMemory)
	})
	readOnly := b.readOnlyPaths()
	named := slices.Concat(hidden, readOnly, s.anchors())
	p.watch(s.watcher, slices.Concat(named, p.repositoryParts()))
	for _, path := range named {
		for _, link := range linksTo(path) {
			p.pin(link)
			p.pinFoldersAbove(link, true)
		}
	}

	// The state folder is hidden even if git tracks files in it.
	p.cover(resolve(b.caller.StateDir), namespace.Hide, true)
	toHide := p.guardNamed(resolveAll(hidden), resolveAll(readOnly))
	for _, path := range slices.Sorted(maps.Keys(s.found)) {
		if s.found[path] == namespace.Hide {
			toHide[path] = false
		} else if !s.writes.Folder(filepath.Dir(path)) {
			p.cover(path, namespace.ReadOnly, false)
		}
	}
	p.hideUntracked(toHide)
	p.pin(b.tempDir)
	slices.Sort(p.reserved)
	p.reserved = slices.Compact(p.reserved)
	return p.coverPlan
}

// repositoryParts are the paths whose appearance adds to what is guarded in a repository.
func (p *coverPlanner) repositoryParts() []string {
	workspace := p.boundary.caller.Workspace
	repo, ok := findRepository(workspace)
	if !ok {
		return []string{filepath.Join(workspace, ".git", "HEAD")}
	}
	return []string{filepath.Join(repo.commonDir, "modules"), filepath.Join(repo.commonDir, "worktrees")}
}

// guardNamed covers or reserves the paths that a setting or a rule spells out.
// It returns the hidden ones that exist, each mapped to true.
func (p *coverPlanner) guardNamed(hidden, readOnly []string) map[string]bool {
	// What a closed folder holds is unknown, so no command may open it with chmod.
	for _, path := range slices.Concat(hidden, readOnly) {
		closed, ok := closedFolderAbove(path)
		if ok && !p.covered[closed] && withinAny(closed, p.scanner.writable) {
			p.cover(closed, namespace.ReadOnly, true)
		}
	}
	toHide := map[string]bool{}
	for _, path := range hidden {
		if exists(path) {
			toHide[path] = true
		} else {
			p.reserve(path)
		}
	}
	for _, path := range readOnly {
		p.reserve(path)
		overlaps := func(root string) bool { return fspath.Within(path, root) || fspath.Within(root, path) }
		if exists(path) && slices.ContainsFunc(p.scanner.writable, overlaps) {
			p.cover(path, namespace.ReadOnly, true)
		}
	}
	for _, path := range resolveAll(p.scanner.writes.Anchors) {
		if p.scanner.writes.Folder(path) || p.scanner.writes.File(path) && !exists(path) {
			p.reserve(path)
		}
	}
	return toHide
}

func (p *coverPlanner) reserve(path string) {
	if withinAny(path, p.scanner.writable) {
		p.reserved = append(p.reserved, path)
	}
}

// cover adds a cover. Named says that a setting names the path, and not a pattern.
func (p *coverPlanner) cover(path string, kind namespace.CoverKind, named bool) {
	if p.hidden[path] {
		return
	}
	p.covered[path] = true
	p.hidden[path] = kind == namespace.Hide
	if kind == namespace.Hide && withinAny(path, p.scanner.trees) {
		kind = namespace.HideContents
	}
	p.covers = append(p.covers, namespace.Cover{Path: path, Kind: kind})
	p.watched[path] = true
	for _, dir := range ancestors.Of(path) {
		p.watched[dir] = true
	}
	p.pinFoldersAbove(path, named)
}

// pinFoldersAbove pins each folder whose renaming would take a path out of the
// reach of its rule. Under a pattern such as **/.env, none would.
func (p *coverPlanner) pinFoldersAbove(path string, named bool) {
	kind, _ := p.scanner.classify(path, isFolder(path))
	for _, dir := range ancestors.Of(path) {
		if !withinAny(filepath.Dir(dir), p.scanner.writable) {
			return
		}
		renamed := filepath.Join(filepath.Dir(dir), "renamed") + strings.TrimPrefix(path, dir)
		renamedKind, stillDenied := p.scanner.classify(renamed, isFolder(path))
		if named || !stillDenied || renamedKind != kind {
			p.pin(dir)
		}
	}
}

func (p *coverPlanner) pin(path string) {
	if !p.pinned[path] && withinAny(filepath.Dir(path), p.scanner.writable) {
		p.pinned[path] = true
		p.covers = append(p.covers, namespace.Cover{Path: path, Kind: namespace.Pin})
	}
}

// hideUntracked hides paths in a way that git does not notice: a tracked file
// stays readable, and git is told to ignore the others. The map says of each path
// whether a setting names it.
func (p *coverPlanner) hideUntracked(paths map[string]bool) {
	byRepository := map[repository][]string{}
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		repo, ok := repository{}, withinAny(path, p.scanner.trees)
		if ok {
			repo, ok = findRepository(filepath.Dir(path))
		}
		if ok {
			byRepository[repo] = append(byRepository[repo], path)
		} else {
			p.cover(path, namespace.Hide, paths[path])
		}
	}
	// Linked worktrees share one exclude file.
	excluded := map[string][]string{}
	for repo, inRepo := range byRepository {
		view := p.boundary.askGit(repo, inRepo)
		exclude := filepath.Join(repo.commonDir, "info", "exclude")
		if view.unignored && !exists(exclude) {
			createEmpty(repo.commonDir, "info/exclude")
		}
		for _, path := range inRepo {
			for _, hidden := range p.hideAround(path, paths[path], view) {
				rel, _ := fspath.Rel(hidden, repo.top)
				excluded[exclude] = append(excluded[exclude], "/"+strings.ReplaceAll(escapeGlob(rel), "\n", "?"))
			}
		}
	}
	for exclude, lines := range excluded {
		// A link there could lead to a file that must not be shown.
		if info, err := os.Lstat(exclude); err == nil && info.Mode().IsRegular() && resolve(exclude) == exclude && !p.isDenied(exclude) {
			p.watch(p.scanner.watcher, []string{exclude})
			p.scanner.watcher.addFile(exclude)
			slices.Sort(lines)
			content := readSmallFile(exclude) + "\n" + strings.Join(lines, "\n") + "\n"
			p.covers = append(p.covers, namespace.Cover{Path: exclude, Kind: namespace.Replace, Content: content})
		}
	}
}

func (p *coverPlanner) isDenied(path string) bool {
	return p.scanner.reads.File(path) || p.boundary.Hides(path)
}

// createEmpty makes a file that `git init` would have made, and follows no link out of dir.
func createEmpty(dir, name string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	// If this fails, git reports the hidden file as one that it cannot add.
	_ = root.MkdirAll(filepath.Dir(name), 0o777)
	_ = root.WriteFile(name, nil, 0o666)
}

// hideAround hides a path, or as much of it as is not tracked, and returns what it hid.
func (p *coverPlanner) hideAround(path string, named bool, view gitView) (hidden []string) {
	switch {
	case p.previous.hidden[path]:
		// A command can put any name into the index, which must not uncover a file.
	case view.tracked[path]:
		p.boundary.leftReadable.Store(path, true)
		if p.scanner.writes.File(path) {
			p.cover(path, namespace.ReadOnly, named)
		}
		return nil
	case view.holdsTracked[path] && isFolder(path):
		p.openedUp = append(p.openedUp, path)
		p.scanner.watcher.add(path)
		entries, err := listFolder(path)
		if err != nil {
			break
		}
		for _, entry := range entries {
			hidden = append(hidden, p.hideAround(filepath.Join(path, entry.Name()), named, view)...)
		}
		return hidden
	}
	p.cover(path, namespace.Hide, named)
	return []string{path}
}
