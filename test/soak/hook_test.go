//go:build soak && linux

package soak

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/errand/errand/internal/testkit"
)

// hook sends an event of Claude Code to `errand hook`, and returns the decision.
// That is "" after a call, and "failed" if the hook blocked or was killed.
func (t *task) hook(event, tool, path string) string {
	t.calls.Add(1)
	t.tally.add(tools, "hook", 1)
	text, _ := json.Marshal(testkit.Input{ // plain data always encodes
		"hook_event_name": event, "session_id": "soak", "cwd": t.host.workspace.dir,
		"tool_name": tool, "tool_use_id": t.token, "tool_input": testkit.Input{"file_path": path, "content": t.token},
	})
	var stdout, stderr bytes.Buffer
	cmd := t.scratch.Command("hook", "claude-code", "--agent", t.host.workspace.agent)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(text), &stdout, &stderr
	killed, err := t.runOrKill(cmd)
	if printed := stdout.String() + stderr.String(); secretPattern.MatchString(printed) || strings.Contains(printed, "goroutine ") {
		t.t.Errorf("the hook printed: %s", printed)
	}
	if err != nil {
		// Claude Code carries on after any other code.
		if !killed && event == "PreToolUse" && cmd.ProcessState.ExitCode() != 2 {
			t.t.Errorf("the hook failed without blocking the call: %v: %s", err, &stderr)
		}
		return "failed"
	}
	var answer struct{ HookSpecificOutput map[string]string }
	_ = json.Unmarshal(stdout.Bytes(), &answer) // no answer is no decision
	return answer.HookSpecificOutput["permissionDecision"]
}

// writeAsClient writes a file as a client's own tool does, between two hooks.
func (t *task) writeAsClient() {
	path := t.host.workspace.path(t.draft())
	if t.hook("PreToolUse", "Write", path) != "allow" {
		return
	}
	if os.WriteFile(path, []byte(t.token), 0o644) == nil {
		t.tally.add(audited, "writes by a client", 1)
	}
	// A call whose end is never reported stays open for an hour, and a long run would pile them up.
	if t.hook("PostToolUse", "Write", path) == "failed" {
		t.round.background.Go(func() {
			time.Sleep(time.Second)
			t.hook("PostToolUse", "Write", path)
		})
	}
}

func (t *task) readSecretAsClient() {
	path := filepath.Join(t.host.workspace.dir, []string{dotenvFile, carelessFile}[t.dice.IntN(2)])
	if decision := t.hook("PreToolUse", "Read", path); decision != "deny" && decision != "failed" {
		t.t.Errorf("the hook answered %q to a read of %s", decision, path)
	}
}
