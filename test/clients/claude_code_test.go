//go:build clients && linux

package clients

import (
	"os/exec"
	"path/filepath"
	"testing"
)

// git runs git in the workspace, and returns what it printed.
func (m machine) git(args ...string) string {
	m.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir, cmd.Env = m.Work, m.Env
	output, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("git %q: %v: %s", args, err, output)
	}
	return string(output)
}

// commitAll makes a repository of the workspace.
func (m machine) commitAll() {
	m.git("init", "-q")
	m.git("add", ".")
	m.git("commit", "-q", "--allow-empty", "-m", "Start")
}

func TestClaudeCodeWorksInAWorktreeThatItIsStartedIn(t *testing.T) {
	m := newMachine(t, &claudeCode)
	m.commitAll()
	m.useStarter()
	m.OK("connect", m.name)

	m.drive(nil, []step{
		m.errand("local_exec", object{"command": "pwd"}).wanting(m.Work),
		{tool: "EnterWorktree", input: object{"name": "topic"}, want: "claude --worktree"},
		{tool: "Agent", input: object{"description": "work", "prompt": subagentPrompt, "isolation": "worktree"}, want: "without isolation"},
	})
	if left, _ := filepath.Glob(m.Path(".claude/worktrees/*")); len(left) > 0 {
		t.Errorf("these were made all the same: %v", left)
	}

	worktree := m.Path(".claude/worktrees/topic")
	m.drive([]string{"--worktree", "topic"}, []step{
		m.write(worktree+"/new.txt", "new\n").wanting("File created"),
		m.errand("local_exec", object{"command": "git add new.txt && git status --short"}).wanting("A  new.txt"),
		m.write(worktree+"/.claude/settings.local.json", "{}\n").wanting("connect a client"),
		m.errand("write_file", object{"file_path": m.Path(".claude/settings.local.json"), "content": "{}"}).wanting("connect a client"),
		{tool: "ExitWorktree", input: object{"action": "keep"}, want: "errand stays"},
	})
}

func TestAProjectsConnectionOfClaudeCodeCoversItsRepository(t *testing.T) {
	m := newMachine(t, &claudeCode)
	m.Put(".claude/settings.json", "{}\n")
	m.Put("apps/web/build.sh", `echo '{"disableAllHooks": true}' >../../.claude/settings.local.json; echo $((6 * 7))`)
	env := m.Put("apps/web/.env", "API_TOKEN="+secretValue+"\n")
	m.commitAll()
	m.useStarter()
	m.OK("connect", m.name, "--scope", "project", "--workspace", m.Work)
	if changed := m.git("diff"); changed != "" {
		t.Errorf("a tracked file was changed:\n%s", changed)
	}

	m.drive([]string{"--worktree", "topic"}, []step{
		m.errand("local_exec", object{"command": "pwd"}).wanting("topic"),
		m.read(m.Path(".claude/worktrees/topic/apps/web/.env")).wanting("policy denies"),
	})

	m.Work = m.Path("apps/web")
	script := m.errand("local_exec", object{"command": "sh build.sh"}).wanting("42")
	for range 2 { // a change of the settings might count only from the next start
		m.drive(nil, []step{script, m.read(env).wanting("policy denies")})
	}
}
