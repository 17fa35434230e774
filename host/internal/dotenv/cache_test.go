package dotenv

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestACachedIndexFindsOldAndNewFiles(t *testing.T) {
	root, cacheDir := t.TempDir(), t.TempDir()
	var want []string
	add := func(folder string) {
		path := filepath.Join(root, folder, ".env")
		want = append(want, path)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	check := func(when string) {
		caches, _ := filepath.Glob(filepath.Join(cacheDir, "*"))
		for _, path := range caches {
			_ = os.Chtimes(path, time.Time{}, time.Now().Add(-time.Second)) // the rest is over
		}
		got := NewCachedIndex(root, "", cacheDir).Changed()
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: got %v", when, got)
		}
	}
	for n := range 2 * fewFolders {
		add(fmt.Sprintf("a/%d", n))
	}
	check("with no cache")
	check("from the cache")
	add("a/7/deep/er")
	check("with a new file")

	caches, _ := filepath.Glob(filepath.Join(cacheDir, "*"))
	if len(caches) != 1 || os.Truncate(caches[0], 100) != nil {
		t.Fatalf("the caches are %v", caches)
	}
	check("with a damaged cache")
}
