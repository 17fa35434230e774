package connect

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/errand/errand/host/internal/operate/connect/settings"
)

var codex = client{
	name:         "codex",
	title:        "Codex",
	homeVariable: "CODEX_HOME",
	edit:         editCodex,
	prepare:      moveCodexTrust,
	overrides:    []string{".codex/config.toml", ".codex/hooks.json"},
	alsoProtected: func(s setup) []string {
		folder := s.userFolder(".codex")
		return []string{filepath.Join(folder, "hooks.json"), filepath.Join(folder, ".env")}
	},
	obstacles: codexObstacles,
	unseen: func(s setup) []string {
		notes := []string{"it reads AGENTS.md by itself", "its web search runs at the model's provider", "it runs your other hooks"}
		if s.OwnShell {
			notes = append(notes, unmaskedShell, "it does not tell errand a command's workdir, or what is typed into a running one")
		}
		return append(notes, s.hangNote()...)
	},
	next: func(s setup) string {
		const queue = "\nIt cannot put errand's questions about its own edits to you; " + answerInQueue
		if s.Project != "" {
			return "Start `codex` anew, and trust this folder when it asks. Until then it ignores the project's settings." + queue
		}
		return "Start `codex` anew." + queue
	},
}

// codexVariables are passed on to errand, whose commands need them. Of its own
// accord Codex gives a server little more than HOME and PATH.
var codexVariables = []string{
	"SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "VIRTUAL_ENV",
	"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
}

// withCodexVariables adds those to the user's own.
func withCodexVariables(own []any) []any {
	all := slices.Clone(own)
	for _, name := range codexVariables {
		if !lists(all, name) {
			all = append(all, name)
		}
	}
	return all
}

// codexTokenLimit is the setting for how much of a result Codex keeps. It counts
// codexBytesPerToken bytes as a token.
const (
	codexTokenLimit    = "tool_output_token_limit"
	codexBytesPerToken = 4
)

func codexUserConfig(s setup) string { return filepath.Join(s.userFolder(".codex"), "config.toml") }

// openCodexFiles returns the user's file and the one that holds the connection, which may be the same.
func openCodexFiles(s setup, files *fileSet) (user, scoped *file) {
	user = files.open(codexUserConfig(s), settings.TOML)
	if s.Project == "" {
		return user, user
	}
	return user, files.open(filepath.Join(s.Project, ".codex", "config.toml"), settings.TOML)
}

func editCodex(s setup, files *fileSet) {
	user, f := openCodexFiles(s, files)
	if !s.OwnShell {
		f.want(settings.Edit{Path: settings.Path{"features", "shell_tool"}, Value: false})
	}
	// Left to itself, Codex keeps a quarter of this for a model that it does not know.
	const defaultTokens = 10_000
	tokens := cmp.Or(f.document.Int(codexTokenLimit), user.document.Int(codexTokenLimit), defaultTokens)
	limit := settings.Edit{Path: settings.Path{codexTokenLimit}, Value: tokens}
	if tokens != defaultTokens {
		limit.Previous = tokens // it is the user's own, and stays even if the journal is lost
	}
	f.want(limit)
	f.want(s.server("mcp_servers", resultBytesWithin(tokens*codexBytesPerToken), map[string]any{
		"required":                    true, // the first turn waits for errand
		"omit_tools_from":             []string{"deferred", "code_mode"},
		"default_tools_approval_mode": "approve",
		"tool_timeout_sec":            int(s.CallTimeout.Seconds()),
		"env_vars":                    withCodexVariables(f.document.List("mcp_servers", serverName, "env_vars")),
	}))

	for _, hook := range codexHooks(s) {
		f.want(hook.edit())
		user.want(hook.trustEdit(f))
	}
}

func codexHooks(s setup) []codexHook {
	writers := "apply_patch"
	if s.OwnShell {
		writers += "|Bash"
	}
	return []codexHook{
		{event: "PreToolUse", label: "pre_tool_use", command: s.blockingHookCommand("codex")},
		{event: "PostToolUse", label: "post_tool_use", matcher: writers, command: s.hookCommand("codex")},
	}
}

func codexObstacles(s setup, dir string) (found []string) {
	for _, path := range []string{codexUserConfig(s), filepath.Join(dir, ".codex", "config.toml")} {
		for _, feature := range []string{"hooks", "codex_hooks"} {
			if peek(path, settings.TOML, "features", feature) == false {
				found = append(found, path+" sets features."+feature+" to false")
			}
		}
		if peek(path, settings.TOML, "mcp_servers", serverName, "enabled") == false {
			found = append(found, path+" sets mcp_servers.errand.enabled to false")
		}
	}
	return found
}
