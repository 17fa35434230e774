//go:build unix

package hook

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

func eventText(client, tool, input string) string {
	return fmt.Sprintf(`{"hook_event_name": %q, "cwd": "/w", "tool_name": %q, "tool_input": %s}`, clients[client].before, tool, input)
}

var plans = []struct{ client, tool, input, want string }{
	{"claude-code", "Read", `{"file_path": "a"}`, "read /w/a"},
	{"claude-code", "Read", `{"file_path": "~/.ssh/id"}`, "read /home/u/.ssh/id"},
	{"claude-code", "Read", `{"file_path": "link/../a"}`, "read /w/a, read /w/link/../a"},
	{"claude-code", "Read", `{"file_path": ".env", "FILE_PATH": "a"}`, "read /w/.env"},
	{"claude-code", "Read", `{"file_path": ["a"]}`, "invalid_argument"},
	{"claude-code", "Read", `{}`, "invalid_argument"},
	{"claude-code", "Write", `null`, "invalid_argument"},
	{"claude-code", "Write", `{"file_path": "/x/a"}`, "read /x/a, write /x/a"},
	{"claude-code", "MultiEdit", `{"file_path": "a"}`, "read /w/a, write /w/a"},
	{"claude-code", "NotebookEdit", `{"notebook_path": "n.ipynb"}`, "read /w/n.ipynb, write /w/n.ipynb"},
	{"claude-code", "Glob", `{"pattern": "**/*.go"}`, "read /w"},
	{"claude-code", "Glob", `{"pattern": "b/c*/d", "path": "a"}`, "read /w/a/b"},
	{"claude-code", "Glob", `{"pattern": "/etc/*", "path": "a"}`, "read /etc"},
	{"claude-code", "Glob", `{"pattern": "*/../../*"}`, "invalid_argument"},
	{"claude-code", "Grep", `{"pattern": "x"}`, "search instead"},
	{"claude-code", "Monitor", `{"command": "ls"}`, "local_exec instead"},
	{"claude-code", "Bash", `{"command": "ls"}`, "ls in /w"},
	{"claude-code", "WebFetch", `{"url": "https://user@a.example/b"}`, "connect a.example"},
	{"claude-code", "WebFetch", `{"url": "http://[::1]:8080"}`, "connect [::1]:8080"},
	{"claude-code", "WebFetch", `{"url": "https://a.example\\@b.example/"}`, "invalid_argument"},
	{"claude-code", "Skill", `{"args": "see @/bin/sh#L1, @types/node"}`, "use, read /bin/sh"},
	{"claude-code", "mcp__github__merge", `{"file_path": "a"}`, ""},
	{"codex", "view_image", `{"path": "a.png"}`, "read /w/a.png"},
	{"codex", "apply_patch", `{"command": "*** Begin Patch\n*** Add File: a:b\n+*** Add File: text\n\t*** Delete File: /c \r\n*** End Patch"}`, "write /w/a:b, write /c"},
	{"codex", "apply_patch", `{"command": "*** Update File: a\n*** Move to: b\n"}`, "read /w/a, write /w/a, write /w/b"},
	{"codex", "apply_patch", `{"command": "--- a/x\n+++ b/x\n"}`, "invalid_argument"},
	{"gemini", "replace", `{"file_path": "@a/../b"}`, "read /w/b, write /w/b"},
	{"gemini", "read_file", `{"file_path": "%2Eenv"}`, "invalid_argument"},
	{"gemini", "read_file", `{"file_path": "100%.txt"}`, "read /w/100%.txt"},
	{"gemini", "read_many_files", `{"include": ["*"]}`, "read_file instead"},
	{"gemini", "run_shell_command", `{"command": "ls", "dir_path": "sub"}`, "ls in /w/sub"},
	{"gemini", "web_fetch", `{"prompt": "Compare https://a.example and http://b.example:81/c"}`, "connect a.example, connect b.example:81"},
}

func TestPlans(t *testing.T) {
	t.Setenv("HOME", "/home/u")
	for _, c := range plans {
		event, err := Read(c.client, strings.NewReader(eventText(c.client, c.tool, c.input)))
		if err != nil {
			t.Fatal(err)
		}
		call := event.call()
		var got []string
		for _, effect := range call.Effects {
			got = append(got, effect.String())
		}
		if call.Command != nil {
			got = append(got, call.Command.Command+" in "+call.Command.Directory)
		}
		if call.ReplacedBy != "" {
			got = append(got, call.ReplacedBy+" instead")
		}
		if call.Refusal != nil {
			got = []string{string(sdk.AsError(call.Refusal).Code)}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s %s %s: got %q, want %q", c.client, c.tool, c.input, got, c.want)
		}
	}
}

func TestOnlyErrandsOwnToolsPassUnjudged(t *testing.T) {
	for _, c := range []struct {
		client, fields string
		judged         bool
	}{
		{"claude-code", `"tool_name": "mcp__errand__search", "mcp_server": {"name": "errand"}`, false},
		{"claude-code", `"tool_name": "mcp__errand__x__search", "mcp_server": {"name": "errand__x"}`, true},
		{"codex", `"tool_name": "mcp__errand__search"`, false},
		{"codex", `"tool_name": "mcp__errand__x__search"`, true},
		{"gemini", `"tool_name": "mcp_errand_search", "mcp_context": {"server_name": "errand"}`, false},
		{"gemini", `"tool_name": "mcp_errand_x_search", "mcp_context": {"server_name": "errand_x"}`, true},
	} {
		text := fmt.Sprintf(`{"hook_event_name": %q, "cwd": "/w", %s}`, clients[c.client].before, c.fields)
		event, err := Read(c.client, strings.NewReader(text))
		if err != nil || event.NeedsAnswer() != c.judged {
			t.Errorf("%s: %v", c.fields, err)
		}
	}
}

// Whatever an event holds, it is an error or a call on absolute paths, whose
// denial the client is told of.
func FuzzEvents(f *testing.F) {
	for _, c := range plans {
		f.Add(c.client, eventText(c.client, c.tool, c.input))
	}
	f.Fuzz(func(t *testing.T, client, text string) {
		event, err := Read(client, strings.NewReader(text))
		if err != nil {
			return
		}
		call := event.call()
		for _, effect := range call.Effects {
			if (effect.Kind == sdk.KindRead || effect.Kind == sdk.KindWrite) && !filepath.IsAbs(effect.Path) {
				t.Errorf("%q is planned", effect.Path)
			}
		}
		if call.ID == "" || call.Command != nil && !filepath.IsAbs(call.Command.Directory) {
			t.Errorf("got %+v", call)
		}
		for _, decision := range []policy.Decision{"", policy.Allow, policy.Deny} {
			answer, err := json.Marshal(event.client.answer(event, gate.Ruling{Decision: decision, Reason: "why"}))
			if err != nil || decision == policy.Deny && !strings.Contains(string(answer), `"deny"`) {
				t.Errorf("the answer for %q is %s: %v", decision, answer, err)
			}
		}
	})
}
