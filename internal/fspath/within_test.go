package fspath

import (
	"path/filepath"
	"testing"
)

func TestWithinComparesWholeNames(t *testing.T) {
	dir := filepath.FromSlash("/a/b")
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/b/..c": true, "/a/bc": false, "/a": false, "/a/b/../c": false} {
		if got := Within(filepath.FromSlash(path), dir); got != want {
			t.Errorf("Within(%s, %s) = %v", path, dir, got)
		}
	}
}
