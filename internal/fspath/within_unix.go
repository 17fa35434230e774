//go:build unix

package fspath

import (
	"path"
	"strings"
)

// Rel returns name relative to dir, and whether it is [Within] dir. It does
// without path/filepath, whose import would slow the start of every supervisor.
func Rel(name, dir string) (string, bool) {
	name, dir = path.Clean(name), path.Clean(dir)
	if name == dir {
		return ".", true
	}
	rel, ok := name, !path.IsAbs(name)
	if dir != "." {
		rel, ok = strings.CutPrefix(name, strings.TrimSuffix(dir, "/")+"/")
	}
	return rel, ok && rel != ".." && !strings.HasPrefix(rel, "../")
}
