//go:build packaging && linux

package packaging

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/testkit"
)

// use does with an installed errand what a new user would, on a machine with
// no configuration and no state.
func use(t *testing.T, errand, version, commit string) {
	t.Helper()
	home := t.TempDir()
	work := filepath.Join(home, "work")
	must(t, os.Mkdir(work, 0o755))
	says := func(want string, args ...string) {
		t.Helper()
		argv := append([]string{"env", "-i", "HOME=" + home, "PATH=" + os.Getenv("PATH"), errand}, args...)
		if got := run(t, work, nil, argv...); !strings.Contains(got, want) {
			t.Errorf("errand %q says %q, want %q in it", args, got, want)
		}
	}
	says(fmt.Sprintf("errand %s (commit %s,", version, commit), "version")
	says("", "config", "init")
	says("", "config", "set", "execution.enabled", "true")
	says("it runs", "exec", "echo it runs")
	says("true", "call", "write_file", `{"file_path": "a.txt", "content": "a needle"}`)
	says("a needle", "call", "search", `{"pattern": "needle"}`)
	says("[]", "approvals", "list", "--json")

	binary, err := filepath.EvalSymlinks(errand)
	must(t, err)
	plugins, err := os.ReadDir(filepath.Join(testkit.Root(), "plugins", "cmd"))
	must(t, err)
	for _, plugin := range plugins {
		conn, err := pluginconn.Start(t.Context(), pluginconn.Options{Path: filepath.Join(filepath.Dir(binary), plugin.Name()), Timeout: testkit.Patience})
		must(t, err)
		description, err := conn.Describe(t.Context())
		conn.Close()
		if must(t, err); description.GetVersion() != version {
			t.Errorf("%s is at version %q, want %q", plugin.Name(), description.GetVersion(), version)
		}
	}
}

// holds fails unless the file has each of the texts in it.
func holds(t *testing.T, path string, texts ...string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	for _, text := range texts {
		if !strings.Contains(string(data), text) {
			t.Errorf("%s lacks %q", path, text)
		}
	}
}
