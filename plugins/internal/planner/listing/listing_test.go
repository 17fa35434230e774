//go:build unix

package listing

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// checkout is a repository in a scratch folder, with a home folder beside it.
type checkout struct {
	*testing.T
	dir   string
	env   []string
	cache Cache
	// options are those of each search.
	options []string
}

func newCheckout(t *testing.T) *checkout {
	root := t.TempDir()
	c := &checkout{T: t, dir: root, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root + "/home"}, cache: Cache{threshold: 1}}
	c.shell(`mkdir -p home work/{src,empty,objects,node_modules/p}; echo d.key >.ignore; cd work; git init -q
		git config --global core.excludesFile '~/skip'; echo b.key >~/skip; echo c.key >.git/info/exclude
		printf 'node_modules/\n*.o\na.key\n' >.gitignore; touch src/{main.go,.env} objects/x.o node_modules/p/x {a,b,c,d}.key; git add src/main.go`)
	c.dir += "/work"
	return c
}

func (c *checkout) shell(script string) {
	c.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = c.dir, c.env
	if out, err := cmd.CombinedOutput(); err != nil {
		c.Fatalf("%s: %v: %s", script, err, out)
	}
}

func (c *checkout) lister() *Lister { return New(c.Context(), c.env, c.dir, &c.cache) }

func (c *checkout) searched() string {
	c.Helper()
	files, ok := c.lister().Ripgrep(c.dir, c.options, nil)
	if !ok {
		c.Fatal("rg made no listing")
	}
	c.cache.filling.Lock() // waits for the cache to be filled
	defer c.cache.filling.Unlock()
	return strings.Join(files, " ")
}

// fillCache searches until the checkout is old enough to be cached.
func (c *checkout) fillCache() {
	c.Helper()
	for range 1000 {
		c.searched()
		if len(c.cache.entries) > 0 && c.cache.entries[0].stamps != nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	c.Fatal("nothing was cached")
}

func TestCachedListingFollowsEveryChange(t *testing.T) {
	for change, want := range map[string]string{
		"touch empty/new":                    "empty/new src/main.go",
		"touch objects/new":                  "objects/new src/main.go",
		"echo '!.env' >src/.ignore":          "src/.env src/main.go",
		"echo '!a.key' >>.gitignore":         "a.key src/main.go",
		": >~/skip":                          "b.key src/main.go",
		": >.git/info/exclude":               "c.key src/main.go",
		"rm ../.ignore":                      "d.key src/main.go",
		"touch src/new; touch -r a.key src/": "src/main.go src/new",
	} {
		t.Run(change, func(t *testing.T) {
			t.Parallel()
			c := newCheckout(t)
			c.fillCache()
			c.shell(change)
			if got := c.searched(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestFilteredListingIsCachedApart(t *testing.T) {
	c := newCheckout(t)
	c.options = []string{"-t", "go"}
	c.fillCache()
	c.shell("touch objects/.new.go")
	if got := c.searched(); got != "objects/.new.go src/main.go" {
		t.Errorf("with the filter, got %q", got)
	}
	c.options = nil
	if got := c.searched(); got != "src/main.go" {
		t.Errorf("without it, got %q", got)
	}
}

func TestCacheOutlastsWhatDoesNotMatter(t *testing.T) {
	c := newCheckout(t)
	c.fillCache()
	c.shell("touch node_modules/p/y; echo edited >>src/main.go; git status")
	if files, ok := c.cache.get(c.cache.entries[0].key); !ok || !slices.Equal(files, []string{"src/main.go"}) {
		t.Errorf("the cache has %q, %v", files, ok)
	}
}

func TestListingRunsNothingOfTheWorkspace(t *testing.T) {
	c := newCheckout(t)
	c.shell(`mkdir bin; printf '#!/bin/sh\ntouch ran\n' | tee bin/rg >bin/git; chmod +x bin/*; git config core.fsmonitor "$PWD/bin/git"`)
	c.env = append(c.env, "PATH=bin:"+c.dir+"/bin:"+os.Getenv("PATH"))
	if files, ok := c.lister().Git(c.dir); !ok || !slices.Equal(files, []string{"src/main.go"}) {
		t.Errorf("git listed %q, %v", files, ok)
	}
	if got := c.searched(); got != "bin/git bin/rg src/main.go" {
		t.Errorf("rg listed %q", got)
	}
}

func TestWhatCannotBeListed(t *testing.T) {
	c := newCheckout(t)
	if _, ok := c.lister().Ripgrep(c.dir, []string{"--type=no-such-type"}, nil); ok {
		t.Error("a failure of rg counts as an empty listing")
	}
	if _, ok := c.lister().Git(c.dir + "/../home"); ok {
		t.Error("git listed a folder outside any repository")
	}
	if _, ok := New(t.Context(), []string{"PATH=/nowhere"}, c.dir, nil).Git(c.dir); ok {
		t.Error("a listing was made without git")
	}
}
