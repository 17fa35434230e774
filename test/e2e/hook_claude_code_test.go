//go:build linux

package e2e

import (
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestClaudeCodeIsKeptInTheSessionsCheckout(t *testing.T) {
	t.Parallel()
	const refusal = "deny denied: errand stays in the folder"
	wantHookAnswers(t, testkit.New(t),
		hookCase{"EnterWorktree", testkit.Input{"name": "topic"}, refusal},
		hookCase{"ExitWorktree", testkit.Input{"action": "keep"}, refusal},
		hookCase{"Agent", testkit.Input{"prompt": "Work.", "isolation": "worktree"}, refusal},
		hookCase{"Agent", testkit.Input{"prompt": "Work."}, ""},
	)
}

func TestClaudeCodeSendsNoDeniedFile(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `deny "no" { read = ["private.txt"] }`})
	s.Put("private.txt", "mine")
	s.Put("report.md", "theirs")
	both := []any{"report.md", "private.txt"}
	wantHookAnswers(t, s,
		hookCase{"SendUserFile", testkit.Input{"files": both}, "deny"},
		hookCase{"SendUserFile", testkit.Input{"files": "private.txt"}, "deny"},
		hookCase{"SendUserFile", testkit.Input{"files": []any{"report.md"}}, ""},
		hookCase{"SendFile", testkit.Input{"files": both}, "deny"},
		hookCase{"SendUserMessage", testkit.Input{"attachments": []any{testkit.Input{"file_uuid": "1"}, "private.txt"}}, "deny"},
		hookCase{"SendUserMessage", testkit.Input{"message": "Done."}, ""},
		hookCase{"Artifact", testkit.Input{"file_path": "private.txt"}, "deny"},
		hookCase{"Artifact", testkit.Input{"file_paths": both}, "deny"},
		hookCase{"Projects", testkit.Input{"local_path": "private.txt"}, "deny"},
	)
}

// What Claude Code saved in other projects may never have been masked.
func TestTheStarterAsksBeforeClaudeCodesSavedResults(t *testing.T) {
	t.Parallel()
	s := testkit.NewIn(t, awayFromTmp)
	useStarter(t, s)
	wantHookAnswers(t, s,
		hookCase{"Read", atPath("~/.claude/projects/work/run-1/tool-results/a.txt"), "ask"},
		hookCase{"Read", atPath("~/.claude/projects/work/run-1.jsonl"), "ask"},
	)
}
