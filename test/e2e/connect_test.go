//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/errand/errand/internal/testkit"
)

func loseConnections(t *testing.T, s *testkit.Scratch) {
	t.Helper()
	if err := os.Remove(filepath.Join(s.State, "connections.json")); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAConnectionThatTheListHasLostIsFoundAndRemoved(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, scope, file, own string }{
		{"claude-code", "user", "home/.claude/settings.json", `{"permissions": {"deny": ["WebSearch"]}}`},
		{"claude-code", "project", "home/.claude.json", `{"theme": "dark"}`},
		{"codex", "user", "home/.codex/config.toml", "model = 'mine'\n"},
		{"gemini", "project", "work/.gemini/settings.json", `{"theme": "dark"}`},
	} {
		t.Run(c.client+" "+c.scope, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			path := s.Put(filepath.Join(s.Root, c.file), c.own)
			connect := []string{"connect", c.client, "--scope", c.scope, "--workspace", s.Work}
			s.OK(connect...)
			loseConnections(t, s)
			wantText(t, s.Run("doctor", "--workspace", s.Work).Stdout, "errand connect "+c.client, "does not list it")

			wantText(t, s.OK(connect...), "Connected")
			wantText(t, s.Run("doctor", "--workspace", s.Work).Stdout, "Past errand")
			wantText(t, s.OK(append(connect, "--remove")...), "Put back")
			if got := s.Get(path); got != c.own {
				t.Errorf("the settings are %q, want %q", got, c.own)
			}
		})
	}
}

func TestRemovingWithoutTheListNamesWhatMayBeTheUsersOwn(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(filepath.Join(s.Home, ".claude/settings.json"), `{"permissions": {"deny": ["Monitor"]}}`)
	s.OK("connect", "claude-code")
	if said := s.OK("connect", "claude-code", "--remove"); strings.Contains(said, "Put back") {
		t.Errorf("with the list, nothing is in doubt: %s", said)
	}

	s.OK("connect", "claude-code")
	loseConnections(t, s)
	wantText(t, s.OK("connect", "claude-code", "--remove"), `"Monitor" in permissions.deny`)
}

func TestAServerThatTheUserAddedIsNoLostConnection(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	const own = `{"permissions": {"deny": ["Grep", "Bash"]}}`
	path := s.Put(filepath.Join(s.Home, ".claude/settings.json"), own)
	s.Put(filepath.Join(s.Home, ".claude.json"), `{"mcpServers": {"errand": {"command": "errand", "env": {"ERRAND_STATE_DIR": "/mine"}}}}`)
	wantText(t, s.OK("connect", "claude-code", "--remove"), "not connected")

	s.OK("connect", "claude-code")
	s.OK("connect", "claude-code", "--remove")
	if got := s.Get(path); got != own {
		t.Errorf("the settings are %q, want %q", got, own)
	}
}

// laterCodexHooks follow errand's. Each one's hash is its command.
const laterCodexHooks = `
[[hooks.PreToolUse]]
hooks = [{type = "command", command = "first"}, {type = "command", command = "second"}]
[[hooks.PreToolUse]]
hooks = [{type = "command", command = "third"}]
[hooks.state]
"PATH:pre_tool_use:1:0" = {trusted_hash = "first"}
"PATH:pre_tool_use:1:1" = {trusted_hash = "second", enabled = false}
"PATH:pre_tool_use:2:0" = {trusted_hash = "third"}
`

// wantCodexTrust checks that each hook has its own state, and how many states there are.
func wantCodexTrust(t *testing.T, s *testkit.Scratch, path string, states int) {
	t.Helper()
	var config struct {
		Hooks struct {
			PreToolUse []struct{ Hooks []struct{ Command string } }
			State      map[string]map[string]any
		}
	}
	if err := toml.Unmarshal([]byte(s.Get(path)), &config); err != nil {
		t.Fatal(err)
	}
	for i, group := range config.Hooks.PreToolUse {
		for j, hook := range group.Hooks {
			state := config.Hooks.State[fmt.Sprintf("%s:pre_tool_use:%d:%d", path, i, j)]
			hash := hook.Command
			if strings.Contains(hook.Command, "errand") {
				hash = "sha256:"
			}
			isOff := state["enabled"] == false
			if !strings.HasPrefix(fmt.Sprint(state["trusted_hash"]), hash) || isOff != (hook.Command == "second") {
				t.Errorf("the hook %s has %v", hook.Command, state)
			}
		}
	}
	if len(config.Hooks.State) != states {
		t.Errorf("the hooks' state is %v", config.Hooks.State)
	}
}

func TestTheUsersLaterCodexHooksKeepTheirTrust(t *testing.T) {
	t.Parallel()
	for flag, states := range map[string]int{"--scope=user": 5, "--agent=builder": 5, "--remove": 3} {
		for _, lost := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s lost=%t", flag, lost), func(t *testing.T) {
				t.Parallel()
				s := testkit.New(t)
				path := filepath.Join(s.Home, ".codex/config.toml")
				s.OK("connect", "codex")
				s.Put(path, s.Get(path)+strings.ReplaceAll(laterCodexHooks, "PATH", path))
				if lost {
					loseConnections(t, s)
				}
				s.OK("connect", "codex", flag)
				wantCodexTrust(t, s, path, states)
				s.OK("connect", "codex", "--remove")
				wantCodexTrust(t, s, path, 3)
			})
		}
	}
}

func TestAProjectsConnectionStaysOutOfTrackedFiles(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = s.Work, s.Env
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("git %q: %v: %s", args, err, output)
		}
		return string(output)
	}
	for _, name := range []string{".mcp.json", ".claude/settings.json", ".gemini/settings.json", ".codex/config.toml", "sub/a"} {
		s.Put(name, "\n")
	}
	git("init", "-q")
	git("add", ".")
	connect := func(client, folder string) testkit.Outcome {
		return s.Run("connect", client, "--scope", "project", "--workspace", s.Path(folder))
	}

	wantText(t, connect("claude-code", ".").Stdout, "Connected", "settings.local.json")
	wantText(t, connect("claude-code", "sub").Stderr, "main checkout")
	wantText(t, connect("codex", ".").Stderr, "git tracks "+s.Path(".codex/config.toml"))
	wantText(t, connect("gemini", ".").Stderr, "leave out --scope")
	wantText(t, connect("gemini", "sub").Stdout, "Connected")
	if changed := git("diff", "--name-only"); changed != "" {
		t.Errorf("these tracked files were changed:\n%s", changed)
	}
}

func TestDoctorSeesFromASubfolderThatHooksAreOff(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.OK("connect", "claude-code")
	s.Put(".git/HEAD", "ref: refs/heads/main\n")
	s.Put("sub/a", "")
	path := s.Put(".claude/settings.local.json", `{"disableAllHooks": true}`)
	wantText(t, s.Run("doctor", "--workspace", s.Path("sub")).Stdout, path+" sets disableAllHooks")
}

func TestWhatTheUserAddsToTheServersEntryStays(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.OK("connect", "claude-code")
	s.OK("connect", "codex")
	claude, codex := filepath.Join(s.Home, ".claude.json"), filepath.Join(s.Home, ".codex/config.toml")
	s.Put(claude, strings.Replace(s.Get(claude), `"env": {`, `"mine": 1, "env": {"MY_TOKEN": "mauve",`, 1))
	s.Put(codex, strings.Replace(s.Get(codex), "env_vars = [", "startup_timeout_sec = 45\nenv_vars = ['JAVA_HOME', ", 1))
	if said := s.Run("doctor").Stdout; strings.Contains(said, "lacks errand's part") {
		t.Errorf("doctor takes an addition for a fault:\n%s", said)
	}

	s.OK("connect", "claude-code", "--agent", "builder")
	s.OK("connect", "codex", "--agent", "builder")
	wantText(t, s.Get(claude), `"mine": 1`, `"MY_TOKEN": "mauve"`, "--agent")
	wantText(t, s.Get(codex), "startup_timeout_sec = 45", "JAVA_HOME", "SSH_AUTH_SOCK", "'--agent'")
	if strings.Contains(s.Get(filepath.Join(s.State, "connections.json")), "mauve") {
		t.Error("the user's token was copied to the state folder")
	}

	s.Put(codex, strings.Replace(s.Get(codex), "startup_timeout_sec = 45", "enabled = false", 1))
	wantText(t, s.Run("connect", "codex").Stderr, "sets mcp_servers.errand.enabled to false")
	s.OK("connect", "claude-code", "--remove")
	s.OK("connect", "codex", "--remove")
	if left := s.Get(claude) + s.Get(codex); left != "" {
		t.Errorf("this is left:\n%s", left)
	}
}
