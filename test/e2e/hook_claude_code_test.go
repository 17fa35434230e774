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
