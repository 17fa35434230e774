//go:build packaging && linux

package packaging

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/testkit"
)

// user has an installed errand, on a machine with no configuration and no state.
type user struct {
	*testkit.Scratch
	t      *testing.T
	errand string
}

// use does with an installed errand what a new user would: set it up, connect a
// client, let that change files, look at the changes and undo them.
func use(t *testing.T, errand, version, commit string) {
	t.Helper()
	u := user{Scratch: testkit.New(t), t: t, errand: errand}
	u.Env = []string{"HOME=" + u.Home, "PATH=" + os.Getenv("PATH")}
	u.Put("edited.txt", "before the edit\n")
	u.Put("removed.txt", "before the removal\n")
	before := testkit.ReadTree(t, u.Work)

	u.expect([]string{"version"}, fmt.Sprintf("errand %s (commit %s,", version, commit))
	u.expect([]string{"config", "init"})
	u.expect([]string{"config", "set", "execution.enabled", "true"})
	u.expect([]string{"connect", "claude-code"})
	u.workAsClient()
	u.expect([]string{"changes", "--diff"}, "+a needle", "-before the edit\n+after the edit", "-before the removal")
	u.expect([]string{"undo", "--session", "last"})
	before.Expect(t, u.Work)

	u.expect([]string{"approvals", "list", "--json"}, "[]")
	u.expect([]string{"plugin", "new", "mine"}, "the published SDK", "--sdk CHECKOUT")
	checkPlugins(t, errand, version)
}

func (u user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = u.Work, u.Env
	return cmd
}

// expect runs errand, which must succeed and print each of the texts.
func (u user) expect(args []string, texts ...string) {
	u.t.Helper()
	u.expectOf(u.command(u.errand, args...), texts...)
}

func (u user) expectOf(cmd *exec.Cmd, texts ...string) {
	u.t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	for _, text := range texts {
		if !strings.Contains(string(out), text) {
			u.t.Errorf("%q says %q, want %q in it", cmd.Args, out, text)
		}
	}
}

// workAsClient changes files through the server and the hooks that `connect` has
// put into the client's settings.
func (u user) workAsClient() {
	var settings struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
		}
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	for _, name := range []string{".claude.json", ".claude/settings.json"} {
		must(u.t, json.Unmarshal([]byte(u.Get(filepath.Join(u.Home, name))), &settings))
	}
	server := settings.MCPServers["errand"]
	m := u.StartMCP(u.command(server.Command, server.Args...))
	m.Initialize("2025-11-25", testkit.Input{})
	if tools := m.Tools(); !slices.Contains(tools, "code_lookup") || !slices.Contains(tools, "terminal_start") {
		u.t.Errorf("the tools are %q", tools)
	}
	m.OK("write_file", testkit.Input{"file_path": "new.txt", "content": "a needle\n"})
	m.Exec("rm removed.txt")
	if found := m.OK("search", testkit.Input{"pattern": "needle"}).Text(); !strings.Contains(found, "a needle") {
		u.t.Errorf("the search found %q", found)
	}

	hook := func(name string, texts ...string) {
		event, err := json.Marshal(testkit.Input{
			"hook_event_name": name, "session_id": "run", "cwd": u.Work,
			"tool_name": "Edit", "tool_use_id": "call", "tool_input": testkit.Input{"file_path": u.Path("edited.txt")},
		})
		must(u.t, err)
		cmd := u.command("/bin/sh", "-c", settings.Hooks[name][0].Hooks[0].Command)
		cmd.Stdin = strings.NewReader(string(event))
		u.expectOf(cmd, texts...)
	}
	hook("PreToolUse", `"allow"`)
	u.Put("edited.txt", "after the edit\n")
	hook("PostToolUse")
	must(u.t, m.Close())
}

// checkPlugins starts each standard plugin from errand's folder, and asks for its version.
func checkPlugins(t *testing.T, errand, version string) {
	t.Helper()
	binary, err := filepath.EvalSymlinks(errand)
	must(t, err)
	plugins, err := os.ReadDir(filepath.Join(testkit.Root(), "plugins", "cmd"))
	must(t, err)
	for _, plugin := range plugins {
		conn, err := pluginconn.Start(t.Context(), pluginconn.Options{Path: filepath.Join(filepath.Dir(binary), plugin.Name()), Timeout: testkit.Timeout})
		must(t, err)
		description, err := conn.Describe(t.Context())
		conn.Close()
		must(t, err)
		if description.GetVersion() != version {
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
