package fspath

import "path/filepath"

// UpTo returns dir and each folder above it, as far as top. If top does not hold
// dir, that is dir alone.
func UpTo(dir, top string) []string {
	folders := []string{dir}
	for dir != top && dir != filepath.Dir(dir) && Within(dir, top) {
		dir = filepath.Dir(dir)
		folders = append(folders, dir)
	}
	return folders
}
