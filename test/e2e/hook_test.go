//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func hookEvent(s *testkit.Scratch, name, tool string, input testkit.Input) []byte {
	event, _ := json.Marshal(testkit.Input{
		"hook_event_name": name, "session_id": "run-1", "cwd": s.Work, "tool_name": tool, "tool_input": input, "tool_use_id": "call-1",
	})
	return event
}

// runHook returns what a hook printed, on either stream, and its exit code.
func runHook(cmd *exec.Cmd, event []byte) (output string, code int) {
	cmd.Stdin = bytes.NewReader(event)
	printed, _ := cmd.CombinedOutput()
	return string(printed), cmd.ProcessState.ExitCode()
}

// askHook returns the hook's decision on a call of Claude Code, with the reason after it.
func askHook(t testing.TB, s *testkit.Scratch, tool string, input testkit.Input) string {
	t.Helper()
	output, code := runHook(s.Command("hook", "claude-code"), hookEvent(s, "PreToolUse", tool, input))
	var answer struct{ HookSpecificOutput map[string]string }
	if code != 0 || output != "" && json.Unmarshal([]byte(output), &answer) != nil {
		t.Fatalf("the hook ended with %d: %s", code, output)
	}
	return strings.TrimSpace(answer.HookSpecificOutput["permissionDecision"] + " " + answer.HookSpecificOutput["permissionDecisionReason"])
}

type hookCase struct {
	tool  string
	input testkit.Input
	// want is the start of the answer, and "" for no opinion.
	want string
}

func wantHookAnswers(t *testing.T, s *testkit.Scratch, cases ...hookCase) {
	t.Helper()
	for _, c := range cases {
		got := askHook(t, s, c.tool, c.input)
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s %v: got %q, want %q", c.tool, c.input, got, c.want)
		}
	}
}

func atPath(path string) testkit.Input { return testkit.Input{"file_path": path} }

func TestTheHookHasAnOpinionOnOtherToolsOnlyByARule(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "deny"
allow "a" {
  tool    = ["mcp__tracker__list*"]
  connect = ["docs.example"]
}
ask "b" { tool = ["mcp__tracker__close"] }
deny "c" { connect = ["*.bad.example"] }`})
	wantHookAnswers(t, s,
		hookCase{"mcp__tracker__list_issues", nil, "allow"},
		hookCase{"mcp__tracker__close", nil, "ask"},
		hookCase{"mcp__tracker__open", nil, ""},
		hookCase{"mcp__errand__local_exec", nil, ""},
		hookCase{"WebFetch", testkit.Input{"url": "https://docs.example/a"}, "allow"},
		hookCase{"WebFetch", testkit.Input{"url": "https://WWW.bad.example./a"}, "deny"},
		hookCase{"WebFetch", testkit.Input{"url": "https://other.example"}, ""},
	)
	var rows []struct{ Client, Outcome string }
	s.JSON(&rows, "records", "list")
	if got := fmt.Sprint(rows); got != "[{claude-code denied} {claude-code delegated} {claude-code delegated} {claude-code delegated}]" {
		t.Errorf("the record has %s", got)
	}
}

func TestTheHookKeepsToTheAgentsCapabilities(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"file_read", "local_execution"}})
	wantHookAnswers(t, s,
		hookCase{"Read", atPath("a"), "allow"},
		hookCase{"Write", atPath("a"), "deny not_granted"},
		hookCase{"Bash", testkit.Input{"command": "true"}, "deny not_granted: Bash is off here. Use the tool local_exec"},
	)
	if got := askHook(t, s, "Grep", testkit.Input{"pattern": "x"}); !strings.HasPrefix(got, "deny not_granted: Grep is off here.\n") {
		t.Errorf("an agent without search is told %q", got)
	}
}

func TestTheHookRefusesWhileTheProjectFileIsBroken(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll})
	const rules = "policy {\n  deny \"notes\" { read = [\"notes.txt\"] }\n}\n"
	s.Put(".errand.hcl", rules)
	wantHookAnswers(t, s, hookCase{"Read", atPath("notes.txt"), "deny"}, hookCase{"Read", atPath("other.txt"), "allow"})

	s.Put(".errand.hcl", rules+"<<<<<<< HEAD\n")
	wantHookAnswers(t, s, hookCase{"Read", atPath("notes.txt"), "deny denied: No call runs in this workspace"})
}

func TestAnExternalAgentsCommandIsNotTakenForSandboxed(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Configure(`environment { login_shell = false }
sandbox { enabled = true }
agent "own" {
  runtime      = "external"
  capabilities = []
}
policy {
  sandboxed = "allow"
  allow "a" { run = ["ls *"] }
}`)
	wantHookAnswers(t, s,
		hookCase{"Bash", testkit.Input{"command": "ls"}, "allow"},
		hookCase{"Bash", testkit.Input{"command": "node -e 1"}, "ask"},
		hookCase{"Bash", testkit.Input{"command": "env errand approvals approve 1"}, "deny"},
	)
}

func TestTheClientsOwnReadShowsNoSecret(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Environment: "login_shell = true", Policy: testkit.AllowAll + `deny "no" { read = ["**/.env"] }`})
	s.Put(filepath.Join(s.Home, ".profile"), "export LOGIN_TOKEN=tok-login-93b1c7e5\n")
	s.Put("api/.env", "DB_PASSWORD=pw-7c1e5a90d3\n")
	s.Put("login.txt", "tok-login-93b1c7e5")
	s.Put("db.txt", "pw-7c1e5a90d3")
	for range 2 { // the second time, the login shell's variables come from the cache
		wantHookAnswers(t, s,
			hookCase{"Read", atPath("login.txt"), "deny denied: " + s.Path("login.txt") + " holds the value of LOGIN_TOKEN"},
			hookCase{"Edit", atPath("db.txt"), "deny"},
			hookCase{"Skill", testkit.Input{"args": "Read @db.txt."}, "deny"},
			hookCase{"Write", atPath("api/.env"), "deny denied"},
			hookCase{"Write", testkit.Input{"file_path": "new.txt", "content": "pw-7c1e5a90d3"}, "allow"},
		)
	}
	marked := hookEvent(s, "BeforeTool", "write_file", testkit.Input{"file_path": "db.txt", "content": "[secret DB_PASSWORD]"})
	if output, _ := runHook(s.Command("hook", "gemini"), marked); !strings.Contains(output, "would destroy the value") {
		t.Errorf("a marker may replace its value: %s", output)
	}
	if record := s.OK("records", "list", "--json"); strings.Contains(record, "pw-7c1e5a90d3") {
		t.Errorf("the record holds the secret: %s", record)
	}

	read := s.Command("hook", "claude-code", "--log-level", "debug")
	if output, _ := runHook(read, hookEvent(s, "PreToolUse", "Read", atPath("a"))); strings.Contains(output, "plugin") {
		t.Errorf("a read started a plugin: %s", output)
	}
}

func TestAnAskGoesToTheQueueWhenTheClientCannotPutIt(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	write := hookCase{"Write", atPath("a"), "ask"}
	wantHookAnswers(t, s, write)

	s.Env = append(s.Env, "CLAUDE_CODE_SESSION_ATTENDED=0")
	write.want = "deny approval_required"
	wantHookAnswers(t, s, write)
	s.OK("approvals", "approve", queuedRequest(t, s))
	wantHookAnswers(t, s, hookCase{"Write", atPath("a"), "allow"}, write)

	s.Env = s.Env[:len(s.Env)-1]
	s.Set(testkit.Setup{Policy: `default = "ask"`, Extra: "approvals { elicitation = false }"})
	wantHookAnswers(t, s, write)
}

func TestCodexDecliningAFormLeavesTheRequestToTheOperator(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	m := s.StartMCP(s.Command("mcp"))
	m.Reply(m.Request("initialize", testkit.Input{
		"protocolVersion": "2025-11-25", "capabilities": testkit.Input{"elicitation": testkit.Input{}},
		"clientInfo": testkit.Input{"name": "codex-mcp-client", "version": "1"},
	}))
	m.Send(testkit.Input{"method": "notifications/initialized"})

	call := m.Start("local_exec", appendToRuns)
	answerForm(m, m.Await("elicitation/create"), "decline", nil)
	wantFailure(t, m.Finish(call), "approval_required")
	s.OK("approvals", "approve", queuedRequest(t, s))
	m.OK("local_exec", appendToRuns)

	call = m.Start("local_exec", appendToRuns)
	answerForm(m, m.Await("elicitation/create"), "accept", testkit.Input{"scope": "deny"})
	wantFailure(t, m.Finish(call), "denied")
}

func TestTheHookJoinsTheServersSessionAndItsEditIsUndone(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	s.Put("own", "old")
	m.Exec("echo made >made")
	wantHookAnswers(t, s, hookCase{"Edit", atPath("own"), "allow"})
	s.Put("own", "new")
	if output, code := runHook(s.Command("hook", "claude-code"), hookEvent(s, "PostToolUse", "Edit", atPath("own"))); code != 0 {
		t.Fatal(output)
	}
	s.OK("undo", "--session", "last")
	if s.Get("own") != "old" || s.Get("made") != "" {
		t.Errorf("after the undo: %q and %q", s.Get("own"), s.Get("made"))
	}
}

func TestEachRunOfCodexIsASession(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	runHook(s.Command("hook", "codex"), hookEvent(s, "PreToolUse", "view_image", testkit.Input{"path": "a.png"}))
	for _, run := range []string{"run-1", "run-2"} {
		meta := testkit.Input{"x-codex-turn-metadata": testkit.Input{"session_id": run}}
		m.Reply(m.Request("tools/call", testkit.Input{"name": "list_directory", "arguments": testkit.Input{}, "_meta": meta}))
	}
	var rows []struct{ Session string }
	s.JSON(&rows, "records", "list")
	if len(rows) != 3 || rows[2] != rows[1] || rows[1] == rows[0] {
		t.Errorf("the sessions are %v", rows)
	}
}

func TestARunningHostProtectsANewConnection(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	m.OK("write_file", testkit.Input{"file_path": ".mcp.json", "content": "{}"})
	s.OK("connect", "claude-code")
	for _, command := range []string{
		"echo {} >~/.claude.json", "mv ~/.claude ~/gone", "sed -i d ~/.claude/settings.json", "rm .mcp.json", "mv made .claude",
	} {
		wantFailure(t, m.Call("local_exec", testkit.Input{"command": command}), "denied")
	}
	wantHookAnswers(t, s, hookCase{"Write", atPath(".claude/settings.local.json"), "deny"})
	m.Exec("chmod -R u+w . && mkdir -p .claude/skills")

	s.OK("connect", "claude-code", "--remove")
	m.Exec("rm .mcp.json")
}

func TestRemovingWithoutTheListKeepsTheUsersOwnLimit(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	const own = "tool_output_token_limit = 25000\n"
	path := s.Put(filepath.Join(s.Home, ".codex/config.toml"), own)
	s.OK("connect", "codex")
	loseConnections(t, s)
	s.OK("connect", "codex", "--remove")
	if got := s.Get(path); got != own {
		t.Errorf("the settings are %q, want %q", got, own)
	}
}

func TestTheHookBlocksWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	read := hookEvent(s, "PreToolUse", "Read", atPath("a"))
	wantBlocked := func(what string, cmd *exec.Cmd, event []byte) {
		t.Helper()
		if output, code := runHook(cmd, event); code != 2 || output == "" {
			t.Errorf("%s: exit code %d: %s", what, code, output)
		}
	}
	for _, event := range []string{"", "{", "null", "[]", "{}", `{"hook_event_name": "PreToolUse", "tool_name": "Read", "cwd": "."}`} {
		wantBlocked(event, s.Command("hook", "claude-code"), []byte(event))
	}
	wantBlocked("another client's event", s.Command("hook", "gemini"), read)
	wantBlocked("an unknown client", s.Command("hook", "other"), read)
	wantBlocked("an unknown agent", s.Command("hook", "claude-code", "--agent", "other"), read)

	// The installed command covers for errand itself.
	s.OK("connect", "claude-code")
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(s.Get(filepath.Join(s.Home, ".claude/settings.json"))), &settings); err != nil {
		t.Fatal(err)
	}
	installed := settings.Hooks["PreToolUse"][0].Hooks[0].Command
	withProgram := func(program string) *exec.Cmd {
		impatient := strings.NewReplacer(filepath.Join(testkit.BinDir(t), "errand"), program, " KILL 100 ", " KILL 0.1 ")
		return exec.Command("/bin/sh", "-c", impatient.Replace(installed))
	}
	wantBlocked("a missing errand", withProgram(s.Path("missing")), read)
	wantBlocked("a frozen errand", withProgram(s.Put("frozen", "#!/bin/sh\nkill -STOP $$\n")), read)

	if err := os.Remove(s.Config); err != nil {
		t.Fatal(err)
	}
	wantBlocked("a missing configuration", s.Command("hook", "claude-code"), read)
	if err := syscall.Mkfifo(s.Config, 0o600); err != nil {
		t.Fatal(err)
	}
	wantBlocked("a pipe as the configuration", s.Command("hook", "claude-code"), read)
}

// BenchmarkHook gives the answer to a client's own Read in spawns of Bash. The
// workspace has 1,000 folders to check for new dotenv files.
func BenchmarkHook(b *testing.B) {
	s := testkit.New(b)
	for n := range 1000 {
		s.Put(fmt.Sprintf("p%d/q%d/a.go", n%10, n), "package a\n")
	}
	s.Put(".env", "API_TOKEN=tok-5d0e83a1c9\n")
	s.OK("config", "init", "--force", "--workspace", s.Work)
	s.OK("config", "set", "execution.enabled", "true")
	s.OK("connect", "claude-code")
	compare(b, 50, func() { askHook(b, s, "Read", atPath("p1/q1/a.go")) }, func() { drain(b, "bash", "--noprofile", "--norc", "-c", "true") })
}
