// Package ancestors lists the folders above a path.
package ancestors

import (
	"path/filepath"
	"slices"
)

// Of returns the folders above a clean path, the nearest first.
func Of(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// AndSelf returns dir, and then the folders above it.
func AndSelf(dir string) []string { return append([]string{dir}, Of(dir)...) }

// UpTo is [AndSelf] as far as top. If top is not above dir, that is dir alone.
func UpTo(dir, top string) []string {
	dirs := AndSelf(dir)
	last := max(slices.Index(dirs, top), 0)
	return dirs[:last+1]
}
