package fileio

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func (f fixture) listing(in input) string {
	f.t.Helper()
	result := f.Call("list_directory", in)
	result.Decode(new(listOutput))
	return filepath.ToSlash(result.Text)
}

func TestListDirectory(t *testing.T) {
	f := start(t)
	equal(t, "an empty listing", string(f.Call("list_directory", nil).Output), `{"truncated":false,"entries":[]}`)
	for _, name := range []string{".git/HEAD", "a/b/c", "a/z", "a.txt"} {
		f.put(name, "12")
	}
	equal(t, "the listing", f.listing(nil), ".git/\na/\na.txt (2 bytes)\n")
	equal(t, "the listing", f.listing(input{"depth": 2}), ".git/\na/\na/b/\na/z (2 bytes)\na.txt (2 bytes)\n")
	equal(t, "the listing", f.listing(input{"path": "a/b/"}), "a/b/c (2 bytes)\n")
	equal(t, "the listing", f.listing(input{"path": "a/../.git"}), ".git/HEAD (2 bytes)\n")
	f.fails("list_directory", input{"path": "a.txt"}, sdk.CodeInvalidArgument, "read_file")
	f.fails("list_directory", input{"path": ".gti"}, sdk.CodeNotFound, `".git"`)
}

func TestWhatMayNotBeReadIsLeftOutBeforeTheLimit(t *testing.T) {
	f := start(t)
	for n := range maxEntries - 1 {
		f.put(fmt.Sprintf("file%d", n), "")
	}
	f.put("a-secret/inside", "")
	f.put("dir/secret", "")
	f.Readable = func(path string) bool { return !strings.HasSuffix(path, "secret") }
	var out listOutput
	result := f.Call("list_directory", input{"depth": 5})
	result.Decode(&out)
	if len(out.Entries) != maxEntries || out.Truncated || strings.Contains(result.Text, "secret") {
		t.Errorf("got %d entries, truncated %v, starting with %v", len(out.Entries), out.Truncated, out.Entries[:2])
	}
	f.put("dir/deep", "")
	listing := f.listing(input{"depth": 5})
	contains(t, listing, "Cut at 1000", "file998")
	equal(t, "whether the deepest entry is listed", strings.Contains(listing, "deep"), false)
}

func TestIgnoredDirectoriesDoNotCrowdOutSources(t *testing.T) {
	f := start(t)
	f.put(".gitignore", "build/\n")
	f.put("src/ui/deep/button.ts", "")
	f.put("src/build/0", "")
	contains(t, f.listing(input{"depth": 9}), "src/build/0")
	for n := range maxEntries {
		f.put(fmt.Sprintf("src/build/%d", n), "")
	}
	for _, path := range []string{".", "src"} {
		listing := f.listing(input{"path": path, "depth": 9})
		contains(t, listing, "[Ignored directories were not entered", "src/build/\nsrc/ui/\n", "button.ts")
	}
}
