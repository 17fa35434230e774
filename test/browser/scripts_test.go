//go:build browser

package browser

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// The tools are installed under .build, where `go build ./...` does not meet the
// Go files that some npm packages carry.
func TestScriptsAreTypedAndLinted(t *testing.T) {
	dir := filepath.Join(testkit.Root(), ".build", "browser")
	run := func(args ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", args, err, out)
		}
	}
	must(t, os.RemoveAll(filepath.Join(dir, "web")))
	must(t, os.CopyFS(filepath.Join(dir, "web"), os.DirFS(filepath.Join(testkit.Root(), "host", "internal", "frontend", "console", "web"))))
	for _, name := range []string{"package.json", "package-lock.json", "tsconfig.json", "eslint.config.js"} {
		content, err := os.ReadFile(name)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}

	lock, err := os.ReadFile("package-lock.json")
	must(t, err)
	stamp := filepath.Join(dir, "node_modules", ".installed")
	if installed, _ := os.ReadFile(stamp); !bytes.Equal(installed, lock) {
		run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund")
		if t.Failed() {
			return
		}
		must(t, os.WriteFile(stamp, lock, 0o644))
	}
	run("node_modules/.bin/tsc")
	run("node_modules/.bin/eslint", "--max-warnings", "0", "web")
}
