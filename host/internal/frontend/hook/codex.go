package hook

import (
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

var codex = client{
	before:          "PreToolUse",
	after:           []string{"PostToolUse"},
	namesRunInCalls: true,
	root:            eventCwd,
	isErrands: func(e *Event) bool {
		tool, found := strings.CutPrefix(e.Tool, "mcp__"+serverName+"__")
		return found && !strings.Contains(tool, "__") // else it may be of a server such as errand__x
	},
	plan: planCodex,
	answer: func(e *Event, ruling gate.Ruling) any {
		if ruling.Decision == policy.Allow {
			return nil // Codex takes only a denial
		}
		return answerPreToolUse(e, ruling)
	},
}

func planCodex(e *Event, call *app.ClientCall) error {
	switch e.Tool {
	case "view_image":
		return e.planFile(call, "path", sdk.Read)
	case "apply_patch":
		return e.planPatch(call)
	case "Bash":
		return e.planCommand(call, e.Cwd)
	}
	return nil
}

// patchHeaders start the lines of a patch that name a file.
var patchHeaders = map[string][]access{
	"*** Add File":    {sdk.Write},
	"*** Move to":     {sdk.Write},
	"*** Update File": {sdk.Read, sdk.Write},
	"*** Delete File": {sdk.Write},
}

// planPatch plans every line that could be a header, however it is indented, so
// that it finds no fewer files than Codex does.
func (e *Event) planPatch(call *app.ClientCall) error {
	patch, err := e.required("command")
	if err != nil {
		return err
	}
	for line := range strings.Lines(patch) {
		header, rest, _ := strings.Cut(strings.TrimSpace(line), ":")
		accesses := patchHeaders[header]
		if accesses == nil {
			continue
		}
		name := strings.TrimPrefix(rest, " ")
		e.planPath(call, name, accesses...)
		if trimmed := strings.TrimSpace(name); trimmed != name {
			e.planPath(call, trimmed, accesses...)
		}
	}
	if len(call.Effects) == 0 {
		return sdk.Errorf(sdk.CodeInvalidArgument, "The patch names no file. Each part starts with a line such as `*** Update File: PATH`.")
	}
	return nil
}
