//go:build linux || darwin

package config

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestRewriteThatKeepsTheTimeIsSeen(t *testing.T) {
	_, path := scratch(t)
	save(t, path, 1)
	info, err := os.Stat(path)
	must(t, err)
	f, _ := follow(t, path)
	settle(t, f)
	save(t, path, 2)
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
	equal(t, "output_bytes", f.Current().Execution.OutputBytes, 2)
}

func TestWatchThroughSymlinks(t *testing.T) {
	home, path := scratch(t)
	current := filepath.Join(home, "current")
	save(t, filepath.Join(home, "one", "errand.hcl"), 1)
	must(t, os.Symlink("one", current))
	must(t, os.Symlink(filepath.Join(current, "errand.hcl"), path))
	f, _ := follow(t, path)
	expect := watch(t, f)

	for n := 2; n < 4; n++ {
		save(t, filepath.Join(home, "one", "errand.hcl"), n)
		expect(n)
	}
	save(t, filepath.Join(home, "two", "errand.hcl"), 4)
	must(t, os.Symlink("two", current+".new"))
	must(t, os.Rename(current+".new", current))
	expect(4)
	save(t, filepath.Join(home, "two", "errand.hcl"), 5)
	expect(5)
}

func TestPipeIsReadOnce(t *testing.T) {
	_, path := scratch(t)
	must(t, syscall.Mkfifo(path, 0o600))
	written := make(chan error)
	go func() { written <- os.WriteFile(path, []byte("execution { output_bytes = 7 }"), 0o600) }()
	f, _ := follow(t, path)
	must(t, <-written)
	equal(t, "output_bytes", f.Current().Execution.OutputBytes, 7)
	must(t, f.Problem())
}
