package fspath

import "path/filepath"

// Within reports whether path is dir or lies below it. It compares names and
// follows no link.
func Within(path, dir string) bool {
	_, ok := Rel(path, dir)
	return ok
}

// Rel returns path relative to dir, and whether it is [Within] dir.
func Rel(path, dir string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}
