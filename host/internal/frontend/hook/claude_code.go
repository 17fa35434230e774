package hook

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

var claudeCode = client{
	before: "PreToolUse",
	after:  []string{"PostToolUse", "PostToolUseFailure"},
	// The event's cwd follows the model's `cd`.
	root: func(e *Event) string { return cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), e.Cwd) },
	isErrands: func(e *Event) bool {
		return strings.HasPrefix(e.Tool, "mcp__"+serverName+"__") && cmp.Or(e.MCPServer.Name, serverName) == serverName
	},
	plan:   planClaudeCode,
	answer: answerPreToolUse,
}

func planClaudeCode(e *Event, call *app.ClientCall) error {
	call.ClientAsks = claudeCodeAsks(e)
	switch e.Tool {
	case "Read":
		return e.planFile(call, "file_path", sdk.Read)
	case "Write", "Edit", "MultiEdit":
		// Write reads too: Claude Code shows its model every later change to that file.
		return e.planFile(call, "file_path", sdk.Read, sdk.Write)
	case "NotebookRead":
		return e.planFile(call, "notebook_path", sdk.Read)
	case "NotebookEdit":
		return e.planFile(call, "notebook_path", sdk.Read, sdk.Write)
	case "LSP":
		return e.planFile(call, "filePath", sdk.Read)
	case "Glob":
		folder, err := e.text("path")
		return cmp.Or(err, e.planGlob(call, folder))
	case "Grep":
		call.ReplacedBy = "search"
	case "Bash":
		return e.planCommand(call, e.Cwd)
	case "PowerShell", "Monitor":
		call.ReplacedBy = policy.CommandTool
	case "WebFetch":
		address, err := e.required("url")
		return cmp.Or(err, planFetch(call, address))
	case "Workflow":
		call.ReplacedBy = "read_file"
	case "Artifact":
		e.planSideReads(call, e.texts("file_path", "file_paths")...)
	case "SendUserFile", "SendFile":
		e.planSideReads(call, e.texts("files")...)
	case "SendUserMessage":
		e.planSideReads(call, e.texts("attachments")...)
	case "Projects":
		e.planSideReads(call, e.texts("local_path")...)
	case "Skill":
		return e.planMentions(call, "args")
	case "Agent":
		if isolation, _ := e.text("isolation"); isolation == "worktree" {
			return refuseWorktree("Start the subagent without isolation.")
		}
		return e.planMentions(call, "prompt")
	case "CronCreate", "ScheduleWakeup":
		return e.planMentions(call, "prompt")
	case "EnterWorktree":
		return refuseWorktree("Work on a branch here, or ask the user to start a session with `claude --worktree NAME`.")
	case "ExitWorktree":
		return refuseWorktree("Go on here, or ask the user to start a session in the other folder.")
	}
	return nil
}

// refuseWorktree keeps Claude Code in the session's workspace. Otherwise it would
// edit one checkout while its commands ran in another.
func refuseWorktree(instead string) error {
	return sdk.Errorf(sdk.CodeDenied, "errand stays in the folder where the session started, so your commands would run in another checkout than your edits. %s", instead)
}

// planSideReads plans a tool that does more than errand can tell, and also reads
// those of the named files that exist.
func (e *Event) planSideReads(call *app.ClientCall, names ...string) {
	call.Effects = []sdk.Effect{sdk.Use()}
	for _, name := range names {
		for _, path := range e.readings(name) {
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				call.Effects = append(call.Effects, sdk.Read(path))
			}
		}
	}
}

// mention matches @FILE and @"FILE", without a #L10 at the end.
var mention = regexp.MustCompile(`@"([^"#]+)|@([^\s#]+)`)

// planMentions plans a tool whose field becomes a prompt. Claude Code attaches the
// files that a prompt mentions, with no call of Read.
func (e *Event) planMentions(call *app.ClientCall, field string) error {
	prompt, err := e.text(field)
	var names []string
	for _, match := range mention.FindAllStringSubmatch(prompt, -1) {
		name := match[1] + match[2]
		names = append(names, name, strings.TrimRightFunc(name, isNotInWord))
	}
	e.planSideReads(call, slices.Compact(names)...)
	return err
}

func isNotInWord(r rune) bool {
	return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_'
}

// claudeCodeAsks reports whether an answer of "ask" reaches a person. With nobody
// there, Claude Code would refuse the call by itself.
func claudeCodeAsks(e *Event) bool {
	prompting := []string{"", "default", "acceptEdits", "plan", "auto"}
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0" && slices.Contains(prompting, e.PermissionMode)
}

// answerPreToolUse has the form that Claude Code and Codex share.
func answerPreToolUse(_ *Event, ruling gate.Ruling) any {
	if ruling.Decision == "" {
		return nil
	}
	output := map[string]any{"hookEventName": "PreToolUse", "permissionDecision": ruling.Decision}
	if ruling.Reason != "" {
		output["permissionDecisionReason"] = ruling.Reason
	}
	return map[string]any{"hookSpecificOutput": output}
}
