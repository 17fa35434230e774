// Package disk is the planner's view of the file system: what is there, within
// a budget of look-ups, and what the planned command will have put there.
package disk

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// The budget of one plan. Listing a name is far cheaper than a system call.
const (
	budget    = 100_000
	callCost  = 8
	entryCost = 1
)

// MaxPath is the length of the longest path that a plan follows.
const MaxPath = 4096

// Disk answers the questions of one plan. The zero value is ready to use.
type Disk struct {
	spent      int
	walked     int
	created    []string
	placements []placement
	// repositories are the folders in which the command makes a Git repository.
	repositories map[string]bool
	nested       bool
	// folders are where the folders on the way to a path lead. A copy asks for each of its files.
	folders map[string]string
}

// Exhausted reports whether a question went unanswered because the budget ran out.
func (d *Disk) Exhausted() bool { return d.spent > budget }

func (d *Disk) spend(cost int) bool {
	d.spent += cost
	return !d.Exhausted()
}

// Lstat describes path without following a final link. It is nil if nothing is there.
func (d *Disk) Lstat(path string) fs.FileInfo { return d.describe(os.Lstat, path) }

// Stat describes what path leads to. It is nil if nothing is there.
func (d *Disk) Stat(path string) fs.FileInfo { return d.describe(os.Stat, path) }

func (d *Disk) describe(stat func(string) (fs.FileInfo, error), path string) fs.FileInfo {
	if !d.spend(callCost) {
		return nil
	}
	info, err := stat(path)
	if err != nil {
		return nil
	}
	return info
}

// IsDir reports whether path leads to a folder.
func (d *Disk) IsDir(path string) bool {
	info := d.Stat(path)
	return info != nil && info.IsDir()
}

// IsLink reports whether path is itself a symbolic link.
func (d *Disk) IsLink(path string) bool {
	info := d.Lstat(path)
	return info != nil && info.Mode()&fs.ModeSymlink != 0
}

// Resolve returns path with every link followed, if it exists.
func (d *Disk) Resolve(path string) (string, bool) {
	if !d.spend(callCost * (1 + strings.Count(path, "/"))) {
		return "", false
	}
	resolved, err := fspath.Resolve(path, false)
	return resolved.Target, err == nil && d.Stat(path) != nil
}

// Target returns where a path leads, whether or not anything is there.
func (d *Disk) Target(path string, noFollow bool) (string, bool) {
	if !d.spend(callCost) {
		return "", false
	}
	resolved, err := fspath.Resolve(path, noFollow)
	return resolved.Target, err == nil && !resolved.Opaque
}

// ReadFile returns the content of a regular file of at most a mebibyte.
func (d *Disk) ReadFile(path string) (string, bool) {
	const maxSize = 1 << 20
	info := d.Stat(path)
	if info == nil || !info.Mode().IsRegular() || info.Size() > maxSize || !d.spend(int(info.Size()/64)) {
		return "", false
	}
	content, err := os.ReadFile(path)
	return string(content), err == nil
}

// Repository returns the top folder of the Git work tree that holds dir.
func (d *Disk) Repository(dir string) (string, bool) {
	dir, ok := d.Resolve(dir)
	for ok && d.Lstat(Join(dir, ".git")) == nil {
		parent := filepath.Dir(dir)
		dir, ok = parent, parent != dir
	}
	return dir, ok
}

// CreateRepository notes that the command makes a Git repository in dir, whose links are resolved.
func (d *Disk) CreateRepository(dir string) {
	if d.repositories == nil {
		d.repositories = map[string]bool{}
	}
	d.repositories[dir] = true
	if top, ok := d.Repository(dir); ok && top != dir {
		d.nested = true
	}
}

// NestsRepository reports whether the command makes a repository of a folder that
// is now part of another, whose ignore rules then stop counting there.
func (d *Disk) NestsRepository() bool { return d.nested }

// PlannedRepository is like [Disk.Repository], but also sees one that the command
// makes. It reports whether the repository exists already. If it finds none, it
// returns dir, where a program such as `cargo init` may make one.
func (d *Disk) PlannedRepository(dir string) (top string, exists bool) {
	start, ok := d.Target(dir, false)
	if !ok {
		return dir, false
	}
	for top = start; d.Lstat(Join(top, ".git")) == nil; top = filepath.Dir(top) {
		if d.repositories[top] {
			return top, false
		}
		if top == filepath.Dir(top) {
			return start, false
		}
	}
	return top, true
}

// list returns a folder's entries, none if it cannot be read, and false if
// there are more than limit.
func list(dir string, limit int) ([]fs.DirEntry, bool) {
	// The dot makes opening anything but a folder fail: a named pipe would block.
	file, err := os.Open(dir + "/.")
	if err != nil {
		return nil, true
	}
	defer file.Close()
	var entries []fs.DirEntry
	for len(entries) <= limit {
		batch, err := file.ReadDir(1024)
		entries = append(entries, batch...)
		if err != nil {
			return entries, err == io.EOF
		}
	}
	return entries, false
}

// Join returns the absolute path that name means in dir. It is not cleaned,
// because what ".." means depends on the links before it.
func Join(dir, name string) string {
	if path, ok := absolute(name); ok {
		return path
	}
	if name == "." {
		return dir
	}
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(dir, separator) + separator + name
}
