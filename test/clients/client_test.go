//go:build clients && linux

package clients

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
)

// client is how to start one client, and how its model calls its own tools.
type client struct {
	name    string
	dialect dialect
	// settings are the user's own files, from the home folder. WORK stands for the workspace.
	settings map[string]string
	// settingsFile is the one among those that gets errand's hook.
	settingsFile string
	// command returns the arguments of node, and the variables, for a model at url.
	command func(url string) (args, env []string)
	// allowEdits and allowAll are flags that switch off the client's own prompts.
	allowEdits, allowAll []string
	// prefix comes before the names of errand's tools.
	prefix string
	shell  string

	read  func(path string) step
	write func(path, content string) step
	edit  func(path, old, replacement string) step
	run   func(command string) step
	// otherReads are all the other ways to ask for a file, hidden tools included.
	otherReads func(path string) []step
	// subagent starts one that follows subagentPrompt, and subagentEnd ends it.
	subagent    *step
	subagentEnd []step
	// harmless are the tools on offer that name no file and run no program.
	harmless []string
}

func installed(path string) string {
	return filepath.Join(testkit.Root(), ".build", "clients", "node_modules", path)
}

var claudeCode = client{
	name: "claude-code", dialect: anthropicMessages{}, prefix: "mcp__errand__", shell: "Bash",
	settingsFile: ".claude/settings.json",
	settings: map[string]string{
		".claude.json":          `{"projects": {"WORK": {"hasTrustDialogAccepted": true}}}`,
		".claude/settings.json": `{"permissions": {"deny": ["WebSearch"]}}`,
	},
	command: func(url string) (args, env []string) {
		return []string{installed("@anthropic-ai/claude-code/cli-wrapper.cjs"), "-p", mainPrompt},
			[]string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=scripted", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	},
	allowAll: []string{"--allowedTools", "Read,Bash"},
	read:     func(path string) step { return step{tool: "Read", input: object{"file_path": path}} },
	write: func(path, content string) step {
		return step{tool: "Write", input: object{"file_path": path, "content": content}}
	},
	edit: func(path, old, replacement string) step {
		return step{tool: "Edit", input: object{"file_path": path, "old_string": old, "new_string": replacement}}
	},
	run: func(command string) step { return step{tool: "Bash", input: object{"command": command}} },
	otherReads: func(path string) []step {
		return []step{
			{tool: "Grep", input: object{"pattern": ".", "path": path, "output_mode": "content"}},
			{tool: "Glob", input: object{"pattern": path}},
			{tool: "Monitor", input: object{"description": "read", "timeout_ms": 1000, "command": "cat " + path}},
			{tool: "Workflow", input: object{"scriptPath": path}},
			{tool: "WebFetch", input: object{"url": "file://" + path, "prompt": "Repeat it."}},
			{tool: "Skill", input: object{"skill": "repeat", "args": "@" + path}, want: "policy denies"},
		}
	},
	subagent: &step{tool: "Agent", input: object{"description": "read", "prompt": subagentPrompt, "run_in_background": false}},
	harmless: []string{"ListAgents", "ReportFindings", "ScheduleWakeup", "ToolSearch", "DeferredToolPlaceholder"},
}

// codexScript calls a tool from JavaScript, as the default model must.
func codexScript(tool string, input any) step {
	return step{tool: "exec", input: fmt.Sprintf("text(await tools.%s(%s))", tool, encode(input))}
}

func codexPatch(lines ...string) step {
	return codexScript("apply_patch", "*** Begin Patch\n"+strings.Join(lines, "\n")+"\n*** End Patch\n")
}

var codex = client{
	name: "codex", dialect: openAIResponses{}, prefix: "mcp__errand.", shell: "exec_command",
	settingsFile: ".codex/config.toml",
	settings: map[string]string{".codex/config.toml": `# Mine.
approval_policy = "never" # so Codex declines every form by itself

[features]
plugins = false

[projects."WORK"]
trust_level = "trusted"
`},
	command: func(url string) (args, env []string) {
		provider := fmt.Sprintf(`model_providers.scripted={name="scripted", base_url=%q, wire_api="responses"}`, url)
		return []string{installed("@openai/codex/bin/codex.js"), "exec", "--skip-git-repo-check", "-c", `model_provider="scripted"`, "-c", provider, mainPrompt}, nil
	},
	allowEdits: []string{"--sandbox", "danger-full-access"},
	allowAll:   []string{"--sandbox", "danger-full-access"},
	read:       func(path string) step { return codexScript("view_image", object{"path": path}) },
	write: func(path, content string) step {
		return codexPatch("*** Add File: "+path, "+"+strings.TrimSpace(content))
	},
	edit: func(path, old, replacement string) step {
		return codexPatch("*** Update File: "+path, "@@", "-"+old, "+"+replacement)
	},
	run: func(command string) step { return codexScript("exec_command", object{"cmd": command}) },
	otherReads: func(path string) []step {
		return []step{
			{tool: "exec_command", input: object{"cmd": "cat " + path}},
			codexScript("read_mcp_resource", object{"server": "errand", "uri": "file://" + path}),
			codexPatch("*** Update File: "+path, "*** Move to: moved.txt", "@@", "+x"),
		}
	},
	harmless: []string{
		"wait", "request_user_input_async", "send_message_to_user_async", "list_agent_models", "clock.sleep",
		"collaboration.followup_task", "collaboration.interrupt_agent", "collaboration.list_agents",
		"collaboration.send_message", "collaboration.spawn_agent", "collaboration.wait_agent",
	},
}

var gemini = client{
	name: "gemini", dialect: geminiContent{}, prefix: "mcp_errand_", shell: "run_shell_command",
	settingsFile: ".gemini/settings.json",
	settings: map[string]string{
		".gemini/trustedFolders.json": `{"WORK": "TRUST_FOLDER"}`,
		".gemini/settings.json": `{
  // Mine.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "model": {"disableLoopDetection": true} // a script repeats itself
}
`,
	},
	command: func(url string) (args, env []string) {
		return []string{installed("@google/gemini-cli/bundle/gemini.js"), "--model", "gemini-2.5-pro", "--prompt", mainPrompt},
			[]string{"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=scripted"}
	},
	allowEdits: []string{"--approval-mode", "auto_edit"},
	allowAll:   []string{"--approval-mode", "yolo"},
	read:       func(path string) step { return step{tool: "read_file", input: object{"file_path": path}} },
	write: func(path, content string) step {
		return step{tool: "write_file", input: object{"file_path": path, "content": content}}
	},
	edit: func(path, old, replacement string) step {
		return step{tool: "replace", input: object{"file_path": path, "old_string": old, "new_string": replacement, "instruction": "Edit."}}
	},
	run: func(command string) step { return step{tool: "run_shell_command", input: object{"command": command}} },
	otherReads: func(path string) []step {
		folder, name := filepath.Split(path)
		return []step{
			{tool: "grep_search", input: object{"pattern": "."}},
			{tool: "read_many_files", input: object{"include": []string{"**"}}},
			{tool: "glob", input: object{"pattern": "**/" + name}},
			{tool: "list_directory", input: object{"dir_path": folder}},
			{tool: "web_fetch", input: object{"prompt": "Repeat file://" + path}},
			// Gemini CLI would take each of these for the file.
			{tool: "read_file", input: object{"file_path": fmt.Sprintf("%s%%%x%s", folder, name[0], name[1:])}},
			{tool: "read_file", input: object{"file_path": "@" + filepath.Base(folder) + "/" + name}},
			{tool: "read_file", input: object{"file_path": "file://" + path}},
			{tool: "replace", input: object{"file_path": name, "old_string": "first line", "new_string": "x", "instruction": "Edit."}},
		}
	},
	subagent:    &step{tool: "invoke_agent", input: object{"agent_name": "generalist", "prompt": subagentPrompt}},
	subagentEnd: []step{{tool: "complete_task", input: object{"result": object{"response": "Done."}}}},
	harmless:    []string{"update_topic", "google_web_search", "enter_plan_mode", "activate_skill", "write_todos", "list_background_processes", "read_background_output"},
}

// machine is a scratch home in which a client is set up.
type machine struct {
	*testkit.Scratch
	*client
	t *testing.T
}

func newMachine(t *testing.T, c *client) machine {
	m := machine{testkit.New(t), c, t}
	for name, content := range c.settings {
		m.Put(filepath.Join(m.Home, name), strings.ReplaceAll(content, "WORK", m.Work))
	}
	return m
}

// forEachClient runs a test for one client after the other, since each takes much memory.
func forEachClient(t *testing.T, test func(*testing.T, machine)) {
	for _, c := range []*client{&claudeCode, &codex, &gemini} {
		t.Run(c.name, func(t *testing.T) { test(t, newMachine(t, c)) })
	}
}

// errand returns the call of one of errand's tools.
func (m machine) errand(tool string, input object) step {
	return step{tool: m.prefix + tool, input: input}
}

func (s step) wanting(text string) step {
	s.want = text
	return s
}

func (s step) after(action func()) step {
	s.before = action
	return s
}

// drive runs the client through a script, with nobody at its terminal. It checks
// that each result holds what its step wants.
func (m machine) drive(flags []string, steps []step, subagentSteps ...step) *model {
	m.t.Helper()
	scripted := &model{dialect: m.dialect, main: conversation{steps: steps}, subagent: conversation{steps: subagentSteps}}
	server := httptest.NewServer(scripted)
	defer server.Close()

	node, err := exec.LookPath("node")
	if err != nil {
		m.t.Fatal(err)
	}
	args, env := m.command(server.URL)
	ctx, cancel := context.WithTimeout(m.t.Context(), 5*testkit.Timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, node, slices.Concat(args, flags)...)
	cmd.Dir = m.Work
	cmd.WaitDelay = 10 * time.Second
	// Nothing tells errand its configuration or its state folder but the client's settings.
	cmd.Env = append(env, "HOME="+m.Home, "TMPDIR="+m.t.TempDir(), "PATH="+toolPath(m.t), "SHELL=/bin/bash",
		"HTTP_PROXY="+server.URL, "HTTPS_PROXY="+server.URL, "NO_PROXY=127.0.0.1")
	output, err := cmd.CombinedOutput()
	server.Close()
	if err != nil || len(scripted.main.results) != len(steps) {
		m.t.Fatalf("%s ended with %v after %d of %d steps:\n%s", m.name, err, len(scripted.main.results), len(steps), output)
	}
	for _, c := range []conversation{scripted.main, scripted.subagent} {
		for i, result := range c.results {
			m.t.Logf("%s %.100s\n  %.400s", c.steps[i].tool, encode(c.steps[i].input), result)
			if !strings.Contains(result, c.steps[i].want) {
				m.t.Errorf("the result of %s %.100s lacks %q", c.steps[i].tool, encode(c.steps[i].input), c.steps[i].want)
			}
		}
	}
	return scripted
}

// toolPath has the system's programs and rg.
func toolPath(t *testing.T) string {
	rg, err := exec.LookPath("rg")
	if err != nil {
		t.Fatal(err)
	}
	return "/usr/bin:/bin:" + filepath.Dir(rg)
}
