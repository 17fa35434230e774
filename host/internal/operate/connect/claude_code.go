package connect

import (
	"cmp"
	"path/filepath"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/operate/connect/settings"
)

var claudeCode = client{
	name:               "claude-code",
	title:              "Claude Code",
	homeVariable:       "CLAUDE_CONFIG_DIR",
	edit:               editClaudeCode,
	overrides:          []string{".claude/settings.json", ".claude/settings.local.json", ".mcp.json"},
	connectsRepository: true,
	alsoProtected: func(s setup) []string {
		return []string{claudeUserSettings(s), claudeUserServers(s)}
	},
	obstacles: claudeObstacles,
	unseen: func(s setup) []string {
		notes := []string{
			"it reads CLAUDE.md and the files that you name with @ by itself",
			"it shows the model, unmasked, later changes to a file that its own Write or Edit has changed",
			"it runs your other hooks, those of skills and subagents too",
		}
		if s.OwnShell {
			notes = append(notes, unmaskedShell)
		}
		return notes
	},
	next: func(s setup) string {
		if s.Project != "" {
			return "Start `claude` anew, and trust this folder when it asks."
		}
		return "Start `claude` anew."
	},
}

func claudeUserSettings(s setup) string {
	return filepath.Join(s.userFolder(".claude"), "settings.json")
}

func claudeUserServers(s setup) string {
	return filepath.Join(cmp.Or(s.ClientHome, s.Home), ".claude.json")
}

func editClaudeCode(s setup, files *fileSet) {
	settingsPath := claudeUserSettings(s)
	server := s.server("mcpServers", 0, map[string]any{
		"type":       "stdio",
		"alwaysLoad": true, // else the tools are hidden behind a search
		"timeout":    s.CallTimeout.Milliseconds(),
	})
	if s.Project != "" {
		// This is Claude Code's local scope. A team shares settings.json and .mcp.json.
		settingsPath = filepath.Join(s.Project, ".claude", "settings.local.json")
		server.Path = append(settings.Path{"projects", s.Project}, server.Path...)
	}
	files.open(claudeUserServers(s), settings.JSON).want(server)

	f := files.open(settingsPath, settings.JSON)
	f.want(addEach(settings.Path{"permissions", "allow"}, "mcp__"+serverName)...)
	// Workflow quotes a file's lines in an error before any hook has run.
	off := []string{"Grep", "PowerShell", "Monitor", "Workflow"}
	writers := "Write|Edit|MultiEdit|NotebookEdit"
	if s.OwnShell {
		writers += "|Bash"
	} else {
		off = append([]string{"Bash"}, off...)
	}
	f.want(addEach(settings.Path{"permissions", "deny"}, off...)...)

	f.want(hookEdit("PreToolUse", "*", map[string]any{
		"command":   s.blockingHookCommand("claude-code"),
		"timeout":   int(hookTimeout.Seconds()),
		"onFailure": "block",
	}))
	for _, event := range []string{"PostToolUse", "PostToolUseFailure"} {
		f.want(hookEdit(event, writers, map[string]any{"command": s.hookCommand("claude-code")}))
	}
}

func claudeObstacles(s setup, dir string) (found []string) {
	paths := []string{claudeUserSettings(s), filepath.Join(dir, ".claude", "settings.json")}
	// Local settings also come from the top of the repository, where errand's project file would be.
	for _, projectFile := range config.ProjectPaths(dir) {
		folder := filepath.Dir(projectFile)
		paths = append(paths, filepath.Join(folder, ".claude", "settings.local.json"))
		if lists(peek(claudeUserServers(s), settings.JSON, "projects", folder, "disabledMcpServers"), serverName) {
			found = append(found, claudeUserServers(s)+" has errand in the disabledMcpServers of "+folder)
		}
	}
	for _, path := range paths {
		if peek(path, settings.JSON, "disableAllHooks") == true {
			found = append(found, path+" sets disableAllHooks")
		}
	}
	return found
}
