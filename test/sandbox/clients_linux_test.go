package sandbox

import (
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAConnectionsSettingsAreGuardedAboveTheWorkspace(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; mkdir -p apps/web .claude; echo {} >.claude/settings.json`)
	top := m.Work
	m.Work = m.Path("apps/web")
	m.configure(`allow "all" { write = ["/**"] }`, "")
	m.outside("errand connect claude-code; errand connect codex")
	m.startSession()

	m.works("touch ../made ../../made ../../.claude/notes.md")
	m.fails(
		"echo {} >../../.claude/settings.local.json", "echo >>../../.claude/settings.json", "mv ../../.claude ../../gone",
		"echo {} >../.mcp.json", "mkdir ../.codex; touch ../.codex/config.toml",
	)
	write := m.host.Call("write_file", testkit.Input{"file_path": top + "/.claude/settings.local.json", "content": "{}"})
	m.wantIn(write.Text(), "connect a client")
}

func TestAPresetsReadOnlyFilesAreGuardedAboveTheWorkspace(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; mkdir -p apps/web .claude/skills/mine`)
	top := m.Work
	m.Work = m.Path("apps/web")
	m.startWithStarter()
	m.works("touch ../made ../../made")
	m.fails("touch ../../.claude/skills/mine/SKILL.md", "mkdir ../.gemini", "mkdir ../../.vscode; touch ../../.vscode/tasks.json")

	// A session that is started inside such a folder is there to change it.
	m.Work = top + "/.claude/skills/mine"
	m.startSession()
	m.works("touch SKILL.md")
	m.fails("touch ../../../.mcp.json")
}
