package hook

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

var gemini = client{
	before: "BeforeTool",
	after:  []string{"AfterTool"},
	root:   eventCwd,
	isErrands: func(e *Event) bool {
		return strings.HasPrefix(e.Tool, "mcp_"+serverName+"_") && cmp.Or(e.MCPContext.ServerName, serverName) == serverName
	},
	plan:   planGemini,
	answer: answerGemini,
}

func planGemini(e *Event, call *app.ClientCall) error {
	switch e.Tool {
	case "read_file":
		return e.planPinnedFile(call, "file_path", sdk.Read)
	case "write_file":
		return e.planPinnedFile(call, "file_path", sdk.Write)
	case "replace":
		return e.planPinnedFile(call, "file_path", sdk.Read, sdk.Write)
	case "list_directory":
		return e.planPinnedFile(call, "dir_path", sdk.Read)
	case "glob":
		folder, err := e.pinPath("dir_path")
		return cmp.Or(err, e.planGlob(call, folder))
	case "grep_search", "search_file_content":
		call.ReplacedBy = "search"
	case "read_many_files":
		call.ReplacedBy = "read_file"
	case "run_shell_command":
		folder, err := e.pinPath("dir_path")
		return cmp.Or(err, e.planCommand(call, cmp.Or(folder, e.Cwd)))
	case "web_fetch":
		return e.planGeminiFetch(call)
	}
	return nil
}

var percentEscape = regexp.MustCompile(`%[0-9A-Fa-f]{2}`)

// pinPath makes the path in a field absolute, and has the client use that. Given
// a relative one, Gemini CLI drops an @ in front, or searches the workspace for a
// file of that name. It returns "" if the field is absent.
func (e *Event) pinPath(field string) (string, error) {
	name, err := e.text(field)
	if name == "" {
		return "", err
	}
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.Cwd, path)
	}
	if percentEscape.MatchString(path) {
		return "", sdk.Errorf(sdk.CodeInvalidArgument,
			"%s would decode the %% in %q, and so use another file. Use the tools of the MCP server errand on it.", e.Tool, name)
	}
	if path != name {
		e.pinned = map[string]any{field: path}
	}
	return path, nil
}

func (e *Event) planPinnedFile(call *app.ClientCall, field string, accesses ...access) error {
	if _, err := e.required(field); err != nil {
		return err
	}
	path, err := e.pinPath(field)
	if err == nil {
		e.planPath(call, path, accesses...)
	}
	return err
}

// planGeminiFetch plans every word of the prompt that is a URL.
func (e *Event) planGeminiFetch(call *app.ClientCall) error {
	prompt, promptErr := e.text("prompt")
	address, addressErr := e.text("url")
	if err := cmp.Or(promptErr, addressErr); err != nil {
		return err
	}
	if address != "" {
		if err := planFetch(call, address); err != nil {
			return err
		}
	}
	for word := range strings.FieldsSeq(prompt) {
		if !strings.Contains(word, "://") {
			continue
		}
		if err := planFetch(call, word); err != nil {
			return err
		}
	}
	return nil
}

func answerGemini(e *Event, ruling gate.Ruling) any {
	switch {
	case ruling.Decision == "":
		return map[string]any{} // with nothing on stdout, Gemini CLI takes stderr for the answer
	case ruling.Decision != policy.Allow:
		return map[string]any{"decision": policy.Deny, "reason": ruling.Reason}
	case e.pinned == nil:
		return map[string]any{"decision": policy.Allow}
	}
	var original map[string]json.RawMessage
	_ = json.Unmarshal(e.Input, &original) // the plan has decoded it
	input := map[string]any{}
	for name, value := range original {
		input[name] = value
	}
	maps.Copy(input, e.pinned)
	return map[string]any{"decision": policy.Allow, "hookSpecificOutput": map[string]any{"hookEventName": e.Name, "tool_input": input}}
}
