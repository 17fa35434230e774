package connect

import (
	"cmp"
	"path/filepath"

	"github.com/errand/errand/host/internal/operate/connect/settings"
)

var gemini = client{
	name:         "gemini",
	title:        "Gemini CLI",
	homeVariable: "GEMINI_CLI_HOME",
	edit:         editGemini,
	overrides:    []string{".gemini/settings.json", ".gemini/.env"},
	alsoProtected: func(s setup) (paths []string) {
		for _, name := range []string{"settings.json", "policies", "trustedFolders.json", "mcp-server-enablement.json", ".env"} {
			paths = append(paths, filepath.Join(geminiFolder(s), name))
		}
		return paths
	},
	obstacles: geminiObstacles,
	unseen: func(s setup) []string {
		notes := []string{
			"it reads GEMINI.md and the files that you name with @ by itself",
			"in a folder that you have not trusted it starts no MCP server and no hook",
			"it runs your other hooks",
		}
		if s.OwnShell {
			notes = append(notes, unmaskedShell)
		}
		return append(notes, s.hangNote()...)
	},
	next: func(setup) string {
		return "Start `gemini` anew, and trust the folder when it asks. It starts errand only in a trusted one.\n" +
			"It cannot put errand's questions to you; " + answerInQueue
	},
}

// geminiHookName is what Gemini CLI shows while the hook runs, and switches it off by.
const geminiHookName = "errand"

func geminiFolder(s setup) string { return filepath.Join(cmp.Or(s.ClientHome, s.Home), ".gemini") }

func editGemini(s setup, files *fileSet) {
	folder := geminiFolder(s)
	if s.Project != "" {
		folder = filepath.Join(s.Project, ".gemini")
	}
	f := files.open(filepath.Join(folder, "settings.json"), settings.JSONWithComments)
	f.want(s.server("mcpServers", geminiResultBytes(f), map[string]any{"trust": true, "timeout": s.CallTimeout.Milliseconds()}))
	if f.document.Get("mcp", "allowed") != nil {
		f.want(addEach(settings.Path{"mcp", "allowed"}, serverName)...)
	}

	off := []string{"grep_search", "read_many_files"}
	writers := "^(write_file|replace|run_shell_command)$"
	if !s.OwnShell {
		writers = "^(write_file|replace)$"
		off = append([]string{"run_shell_command"}, off...)
	}
	if s.Project != "" {
		// The setting is deprecated, but Gemini CLI reads no policy from a project.
		f.want(addEach(settings.Path{"tools", "exclude"}, off...)...)
	} else {
		rule := map[string]any{"toolName": off, "decision": "deny", "priority": 999, "denyMessage": "Use the tools of the MCP server errand."}
		files.open(filepath.Join(folder, "policies", "errand.toml"), settings.TOML).
			want(settings.Edit{Path: settings.Path{"rule"}, Value: rule, Add: true, Marker: "MCP server errand"})
	}

	timeout := hookTimeout.Milliseconds()
	f.want(
		hookEdit("BeforeTool", "*", map[string]any{"name": geminiHookName, "command": s.blockingHookCommand("gemini"), "timeout": timeout}),
		hookEdit("AfterTool", writers, map[string]any{"name": geminiHookName, "command": s.hookCommand("gemini"), "timeout": timeout}),
	)
}

// geminiResultBytes stays below the length from which Gemini CLI cuts a result.
func geminiResultBytes(f *file) int {
	threshold := f.document.Int("tools", "truncateToolOutputThreshold")
	if threshold <= 0 {
		threshold = 40_000
	}
	return resultBytesWithin(threshold)
}

func geminiObstacles(s setup, dir string) (found []string) {
	for _, folder := range []string{geminiFolder(s), filepath.Join(dir, ".gemini")} {
		path := filepath.Join(folder, "settings.json")
		if peek(path, settings.JSONWithComments, "hooksConfig", "enabled") == false {
			found = append(found, path+" sets hooksConfig.enabled to false")
		}
		if lists(peek(path, settings.JSONWithComments, "hooksConfig", "disabled"), geminiHookName) {
			found = append(found, path+" has errand in hooksConfig.disabled")
		}
		if lists(peek(path, settings.JSONWithComments, "mcp", "excluded"), serverName) {
			found = append(found, path+" has errand in mcp.excluded")
		}
	}
	return found
}
