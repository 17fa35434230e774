// Package tree knows the source files below a folder, and tells which of them
// have changed since it was last asked.
package tree

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/internal/watch"
)

// MaxFolders is how many folders a tree follows.
const MaxFolders = 20_000

// Kind is what happened to a file. The values are the protocol's.
type Kind int

// The kinds of change.
const (
	Created Kind = iota + 1
	Modified
	Deleted
)

// Tree is the files below a folder. Only Close is safe for concurrent use.
type Tree struct {
	root    string
	wanted  func(name string) bool
	watcher *watch.Watcher
	folders map[string]folder
	// linking has the folders in which a wanted file is a symbolic link. No watch
	// tells them that its target has changed.
	linking map[string]bool
}

// folder has the stamps of a folder's wanted files, and its subfolders, by path.
type folder struct {
	files      map[string]filestamp.Stamp
	subfolders map[string]bool
}

// New scans root for the files whose names are wanted. The tree must be closed.
func New(root string, wanted func(name string) bool) *Tree {
	t := &Tree{root: root, wanted: wanted, watcher: watch.New(), folders: map[string]folder{}, linking: map[string]bool{}}
	t.scan(root, true, map[string]Kind{})
	return t
}

// Close releases the tree's watches.
func (t *Tree) Close() { t.watcher.Close() }

// Full reports whether the tree has so many folders that it may have left some out.
func (t *Tree) Full() bool { return len(t.folders) >= MaxFolders }

// Has reports whether the tree follows a file.
func (t *Tree) Has(path string) bool {
	_, ok := t.folders[filepath.Dir(path)].files[path]
	return ok
}

// Files returns the paths of all files, sorted.
func (t *Tree) Files() []string {
	var paths []string
	for _, folder := range t.folders {
		for path := range folder.files {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Changes returns what has happened since the last call, by path.
func (t *Tree) Changes() map[string]Kind {
	changes := map[string]Kind{}
	events := t.watcher.Changes()
	if events.Lost {
		t.scan(t.root, true, changes)
		return changes
	}
	parents := maps.Clone(t.linking)
	for path := range events.Paths {
		if t.Has(path) {
			changes[path] = Modified // a stamp misses a write in the same tick of the clock
		}
		if t.hasFolder(path) {
			t.scan(path, true, changes)
		}
		parents[filepath.Dir(path)] = true
	}
	for dir := range parents {
		if t.hasFolder(dir) {
			t.scan(dir, false, changes)
		}
	}
	return changes
}

func (t *Tree) hasFolder(dir string) bool {
	_, ok := t.folders[dir]
	return ok
}

// scan compares a folder with what was known of it. It enters new subfolders,
// and with deep the known ones too.
func (t *Tree) scan(dir string, deep bool, changes map[string]Kind) {
	before, known := t.folders[dir]
	if !known && t.Full() {
		return
	}
	t.watcher.Add(dir)
	now := t.list(dir)
	t.folders[dir] = now

	for path, stamp := range now.files {
		old, existed := before.files[path]
		if !existed {
			changes[path] = Created
		} else if old != stamp {
			changes[path] = Modified
		}
	}
	for path := range before.files {
		if !t.Has(path) {
			changes[path] = Deleted
		}
	}
	for subfolder := range before.subfolders {
		if !now.subfolders[subfolder] {
			t.forget(subfolder, changes)
		}
	}
	for subfolder := range now.subfolders {
		if deep || !before.subfolders[subfolder] {
			t.scan(subfolder, deep, changes)
		}
	}
}

func (t *Tree) list(dir string) folder {
	listed := folder{files: map[string]filestamp.Stamp{}, subfolders: map[string]bool{}}
	delete(t.linking, dir)
	entries, _ := os.ReadDir(dir) // a folder that cannot be read has no sources for a server either
	if dir != t.root && slices.ContainsFunc(entries, marksGeneratedFolder) {
		return listed
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.IsDir() && !Skips(entry.Name()):
			listed.subfolders[path] = true
		case !entry.IsDir() && t.wanted(entry.Name()):
			if entry.Type() == fs.ModeSymlink {
				t.linking[dir] = true
			}
			if info, err := os.Stat(path); err == nil {
				listed.files[path] = filestamp.Of(info)
			}
		}
	}
	return listed
}

func (t *Tree) forget(dir string, changes map[string]Kind) {
	gone := t.folders[dir]
	delete(t.folders, dir)
	delete(t.linking, dir)
	for path := range gone.files {
		changes[path] = Deleted
	}
	for subfolder := range gone.subfolders {
		t.forget(subfolder, changes)
	}
}

// Skips reports whether folders of this name are left out, as holding none of a
// project's own sources.
func Skips(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__pycache__"
}

// marksGeneratedFolder knows a Python environment, and a cache such as Cargo's target.
func marksGeneratedFolder(entry fs.DirEntry) bool {
	return entry.Name() == "pyvenv.cfg" || entry.Name() == "CACHEDIR.TAG"
}
