package fspath

import "path/filepath"

// Rel returns path relative to dir, and whether it is [Within] dir.
func Rel(path, dir string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}
