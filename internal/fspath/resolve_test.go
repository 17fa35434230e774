//go:build unix

package fspath

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds the generated cases. -rapid.seed=0 draws others.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "3000")); err != nil {
		panic(err)
	}
	m.Run()
}

// The kernel is the oracle: whatever it can open is the file at Target.
func TestAgreesWithTheKernel(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(root+"/a/b", 0o755); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"deep": "a/b", "a/up": "..", "a/b/abs": root + "/a", "a/twice": "../deep/abs/", "loop": "loop", "gone": "a/none"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "..", ".", "", "deep", "up", "abs", "twice", "loop", "gone"}), 0, 4)
	rapid.Check(t, func(t *rapid.T) {
		name, noFollow := root+"/"+strings.Join(parts.Draw(t, "path"), "/"), rapid.Bool().Draw(t, "noFollow")
		stat := os.Stat
		if noFollow {
			stat = os.Lstat
		}
		want, kernelErr := stat(name)
		for _, resolve := range []func(string, bool) (Path, error){Resolve, walk} {
			p, err := resolve(name, noFollow)
			if kernelErr != nil {
				continue
			}
			if got, _ := os.Lstat(p.Target); err != nil || !os.SameFile(got, want) || p.Dir != want.IsDir() || p.Target != filepath.Clean(p.Target) {
				t.Fatalf("resolved to %+v, %v", p, err)
			}
		}
	})
}

func TestPathTooLongToFollowIsRefused(t *testing.T) {
	if _, err := Resolve(t.TempDir()+strings.Repeat("/name", 2000), false); err == nil {
		t.Error("no error")
	}
}
