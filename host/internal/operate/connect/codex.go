package connect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/errand/errand/host/internal/operate/connect/settings"
	"github.com/errand/errand/internal/plainjson"
)

var codex = client{
	name:         "codex",
	title:        "Codex",
	homeVariable: "CODEX_HOME",
	edit:         editCodex,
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

// codexTokenLimit is the setting for how much of a result Codex keeps. It counts
// codexBytesPerToken bytes as a token.
const (
	codexTokenLimit    = "tool_output_token_limit"
	codexBytesPerToken = 4
)

func codexUserConfig(s setup) string { return filepath.Join(s.userFolder(".codex"), "config.toml") }

func editCodex(s setup, files *fileSet) {
	user := files.open(codexUserConfig(s), settings.TOML)
	f := user
	if s.Project != "" {
		f = files.open(filepath.Join(s.Project, ".codex", "config.toml"), settings.TOML)
	}
	writers := "apply_patch|Bash"
	if !s.OwnShell {
		writers = "apply_patch"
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
		"env_vars":                    codexVariables,
	}))

	for _, hook := range []codexHook{
		{event: "PreToolUse", label: "pre_tool_use", command: s.blockingHookCommand("codex")},
		{event: "PostToolUse", label: "post_tool_use", matcher: writers, command: s.hookCommand("codex")},
	} {
		edit := hookEdit(hook.event, hook.matcher, map[string]any{"command": hook.command, "timeout": int(hookTimeout.Seconds())})
		f.want(edit)
		// Codex skips a hook in silence unless the user's own file vouches for it,
		// by its place and its content.
		place := fmt.Sprintf("%s:%s:%d:0", f.path, hook.label, f.document.Index(edit))
		user.want(settings.Edit{Path: settings.Path{"hooks", "state", place}, Value: map[string]any{"trusted_hash": hook.hash()}})
	}
}

type codexHook struct {
	// label is the event as Codex spells it in a hook's place and hash.
	event, label     string
	matcher, command string
}

// hash is Codex's digest of a hook: that of its JSON, with defaults filled in and keys in order.
func (h codexHook) hash() string {
	identity := map[string]any{
		"event_name": h.label,
		"hooks":      []any{map[string]any{"type": "command", "command": h.command, "timeout": int(hookTimeout.Seconds()), "async": false}},
	}
	if h.matcher != "" {
		identity["matcher"] = h.matcher
	}
	text, _ := plainjson.Marshal(identity) // plain data always encodes
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

func codexObstacles(s setup, dir string) (found []string) {
	for _, path := range []string{codexUserConfig(s), filepath.Join(dir, ".codex", "config.toml")} {
		for _, feature := range []string{"hooks", "codex_hooks"} {
			if peek(path, settings.TOML, "features", feature) == false {
				found = append(found, path+" sets features."+feature+" to false")
			}
		}
	}
	return found
}
