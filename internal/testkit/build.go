// Package testkit lets tests use errand from outside, as its users do: the
// built binaries, in a scratch home.
package testkit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root returns the top folder of the repository.
func Root() string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testkit: no go.mod above " + packageDir)
}

// packageDir is where `go test` starts a test, which may then change folder.
var packageDir, _ = os.Getwd()

// BinDir builds errand and the standard plugins, and returns their folder.
// ERRAND_TEST_BIN names a folder to use instead, such as a build with -race.
// Under -short it skips the test.
func BinDir(t testing.TB) string {
	t.Helper()
	SkipIfShort(t, "it runs the built binaries")
	dir, err := binDir()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

var binDir = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("ERRAND_TEST_BIN"); dir != "" {
		return filepath.Abs(dir)
	}
	dir := filepath.Join(Root(), ".build", "test", "bin")
	return dir, build(dir+string(filepath.Separator), "./host/cmd/...", "./plugins/cmd/...")
})

// BuildPlugin builds a main package, given from the repository's top, as the
// plugin of that name. It returns a folder for a `plugin` block, which other
// tests share: copy it to change it.
func BuildPlugin(t testing.TB, name, pkg string) string {
	t.Helper()
	dir := filepath.Join(Root(), ".build", "test", "plugins", name)
	once, _ := builtPlugins.LoadOrStore(name, sync.OnceValue(func() error {
		return build(filepath.Join(dir, "errand-plugin-"+name), pkg)
	}))
	if err := once.(func() error)(); err != nil {
		t.Fatal(err)
	}
	return dir
}

var builtPlugins sync.Map

// build keeps its output between runs, where the go command finds it up to
// date and links nothing. The lock is for the tests of other packages.
func build(output string, packages ...string) error {
	top := filepath.Join(Root(), ".build", "test")
	if err := os.MkdirAll(top, 0o755); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(top, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	cmd := exec.CommandContext(context.Background(), "go", append([]string{"build", "-buildvcs=false", "-o", output}, packages...)...)
	cmd.Dir = Root()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", packages, err, out)
	}
	return nil
}
