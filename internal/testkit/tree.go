package testkit

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Tree is the mode and the content or link target of everything below a folder,
// by relative path.
type Tree map[string]string

// ReadTree reads a folder. It follows no link.
func ReadTree(t testing.TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	err := filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			content, err = os.ReadFile(path)
		} else if info.Mode()&fs.ModeSymlink != 0 {
			var target string
			target, err = os.Readlink(path)
			content = []byte(target)
		}
		tree[filepath.ToSlash(path[len(dir)+1:])] = fmt.Sprintf("%v %s", info.Mode(), content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// Differences returns the paths at which two trees differ, sorted.
func (tree Tree) Differences(other Tree) []string {
	all := maps.Clone(tree)
	maps.Copy(all, other)
	maps.DeleteFunc(all, func(path, _ string) bool { return tree[path] == other[path] })
	return slices.Sorted(maps.Keys(all))
}

// Expect fails the test unless the folder holds exactly this tree.
func (tree Tree) Expect(t testing.TB, dir string) {
	t.Helper()
	now := ReadTree(t, dir)
	differences := tree.Differences(now)
	for _, path := range differences[:min(len(differences), 10)] {
		t.Errorf("%q is %.80q, want %.80q", path, now[path], tree[path])
	}
	if len(differences) > 0 {
		t.FailNow()
	}
}
