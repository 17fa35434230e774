package confine

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
)

// A pattern such as **/.env matches anywhere, but the whole disk cannot be
// searched for every session. The repository is searched at any depth, and these
// say how many levels of folders are listed elsewhere.
const (
	// levelsBelowAnchor is for a pattern with a literal start, such as ~/keys/**/*.pem.
	levelsBelowAnchor = 5
	// levelsBelowHome reaches ~/src/project/.env.
	levelsBelowHome = 3
	// levelsBelowParent reaches the .env of a project beside the repository.
	levelsBelowParent = 2
)

// scanner finds the existing files that the policy denies, and keeps that
// knowledge up to date through a watcher.
type scanner struct {
	watcher       *watcher
	reads, writes *policy.Denials
	// These have their links resolved.
	trees, writable, visible []string
	starts                   []scanStart
	// toolSettings stay readable while they hold no credential.
	toolSettings []string

	// found maps each denied path to [namespace.Hide] or [namespace.ReadOnly].
	found map[string]namespace.CoverKind
}

// scanStart is a place outside the repository where a search begins.
type scanStart struct {
	path   string
	levels int
	// floating searches for the patterns that match anywhere.
	floating bool
}

func newScanner(b *Boundary, w *watcher) *scanner {
	l := b.layout()
	s := &scanner{
		watcher: w, reads: b.Judge.Denials(sdk.KindRead), writes: b.Judge.Denials(sdk.KindWrite),
		trees: l.trees, writable: b.writableRoots(), visible: slices.Concat(l.visible, resolveAll(l.visible)),
		toolSettings: b.toolSettings(),
		found:        map[string]namespace.CoverKind{},
	}
	for _, anchor := range resolveAll(s.anchors()) {
		s.starts = append(s.starts, scanStart{path: anchor, levels: levelsBelowAnchor})
	}
	if s.reads.Floating {
		s.starts = append(s.starts,
			scanStart{path: resolve(b.caller.Home), levels: levelsBelowHome, floating: true},
			scanStart{path: filepath.Dir(l.trees[0]), levels: levelsBelowParent, floating: true})
	}
	return s
}

func (s *scanner) anchors() []string { return slices.Concat(s.reads.Anchors, s.writes.Anchors) }

// scanAll looks at everything.
func (s *scanner) scanAll() {
	paths := slices.Clone(s.trees)
	for _, start := range s.starts {
		paths = append(paths, start.path)
	}
	s.rescan(paths)
}

// rescan looks anew at some paths and all below them, and reports whether that
// changed what is found.
func (s *scanner) rescan(paths []string) bool {
	before := maps.Clone(s.found)
	changed := map[string]bool{}
	for _, path := range paths {
		changed[path] = true
	}
	maps.DeleteFunc(s.found, func(path string, _ namespace.CoverKind) bool { return selfOrAncestorIn(path, changed) })
	// A search need not reach the repository or an anchor from above.
	paths = append(slices.Clone(paths), s.trees...)
	for _, start := range s.starts {
		paths = append(paths, start.path)
	}
	visited := map[string]bool{}
	for _, path := range paths {
		if !selfOrAncestorIn(path, changed) {
			continue
		}
		if info, err := os.Lstat(path); err == nil {
			s.visit(path, info.IsDir(), visited)
		}
	}
	return !maps.Equal(before, s.found)
}

func selfOrAncestorIn(path string, set map[string]bool) bool {
	return set[path] || slices.ContainsFunc(ancestors.Of(path), func(dir string) bool { return set[dir] })
}

func (s *scanner) visit(path string, isDir bool, visited map[string]bool) {
	if isDir && visited[path] {
		return
	}
	if !isDir && slices.Contains(s.toolSettings, path) {
		s.watcher.addFile(path) // `npm login` adds a token to the file that is there
	}
	kind, denied := s.classify(path, isDir)
	if denied {
		s.found[path] = kind
	}
	if !isDir || denied && kind == namespace.Hide || !s.worthListing(path) {
		return
	}
	visited[path] = true
	// Watching comes first, so that no change falls between the two.
	s.watcher.add(path)
	entries, err := listFolder(path)
	if errors.Is(err, fs.ErrPermission) && withinAny(path, s.trees) {
		s.found[path] = namespace.Hide // a command could make it listable again
	}
	mayHide, mayProtect := s.reads.MayDenyIn(path), s.writes.MayDenyIn(path)
	for _, entry := range entries {
		if entry.IsDir() || mayHide(entry.Name()) || mayProtect(entry.Name()) {
			s.visit(strings.TrimSuffix(path, "/")+"/"+entry.Name(), entry.IsDir(), visited)
		}
	}
}

// listFolder is os.ReadDir without the sorting.
func listFolder(path string) ([]fs.DirEntry, error) {
	// The final slash keeps a pipe, put in the folder's place, from blocking the open.
	dir, err := os.OpenFile(path+"/", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.ReadDir(-1)
}

// classify says which cover the policy calls for at a path, if any.
func (s *scanner) classify(path string, isDir bool) (kind namespace.CoverKind, denied bool) {
	unreadable, unwritable := s.reads.File, s.writes.File
	if isDir {
		unreadable, unwritable = s.reads.Folder, s.writes.Folder
	}
	overlaps := func(visible string) bool { return fspath.Within(path, visible) || fspath.Within(visible, path) }
	switch {
	case unreadable(path) && !slices.ContainsFunc(s.visible, overlaps) && !s.isPlainSettings(path):
		return namespace.Hide, !withinAny(path, sandbox.KernelFolders)
	case unwritable(path):
		// Elsewhere no command can write anyway. A folder above a writable one counts.
		return namespace.ReadOnly, slices.ContainsFunc(s.writable, func(root string) bool { return fspath.Within(path, root) || fspath.Within(root, path) })
	}
	return 0, false
}

func (s *scanner) isPlainSettings(path string) bool {
	return slices.Contains(s.toolSettings, path) && !mayHoldCredential(path)
}

func isGitData(dir string) bool { return strings.Contains(dir, "/.git/objects") }

// worthListing reports whether denied files are looked for in a folder.
func (s *scanner) worthListing(dir string) bool {
	anchored := s.reads.AnchoredBelow(dir) || s.writes.AnchoredBelow(dir)
	if withinAny(dir, s.trees) {
		return !isGitData(dir) && (anchored || s.reads.Floating || s.writes.Floating)
	}
	if withinAny(dir, sandbox.KernelFolders) || fspath.Within(dir, "/sys") {
		return false
	}
	return slices.ContainsFunc(s.starts, func(start scanStart) bool {
		rel, ok := fspath.Rel(dir, start.path)
		switch {
		case !ok:
			return false
		case rel == ".":
			return start.floating || anchored
		case strings.Count(rel, "/")+1 >= start.levels:
			return false
		case start.floating:
			return !strings.Contains("/"+rel, "/.") // caches and settings, not projects
		}
		return anchored
	})
}
