//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

func TestGRPCListsAndUndoesChanges(t *testing.T) {
	t.Parallel()
	r := newGRPCRuntime(t, testkit.Setup{Policy: testkit.AllowAll + "deny \"secrets\" {\nread = [\".env\"]\n}"})
	r.Put("f", "old\n")
	before := testkit.ReadTree(t, r.Work)
	runUnseen(r.Scratch, r.MCP(), "echo new >f; echo KEY=1 >.env")

	sessions, err := r.client.Sessions(r.ctx, &errandv1.ListSessionsRequest{})
	r.check(err)
	if len(sessions) != 1 || sessions[0].GetClient() != "testkit" || sessions[0].GetCalls() != 1 || sessions[0].GetChangedFiles() != 2 {
		t.Fatalf("the sessions are %v", sessions)
	}
	selection := &errandv1.ChangeSelection{SessionId: sessions[0].GetSession().GetId()}
	changes, err := r.client.Changes(r.ctx, &errandv1.ListChangesRequest{Selection: selection, Diff: true})
	r.check(err)
	if len(changes) != 2 || !changes[0].GetWithheld() || changes[0].GetDiff() != "" || !strings.HasSuffix(changes[1].GetDiff(), "-old\n+new\n") {
		t.Errorf("the changes are %v", changes)
	}

	_, err = r.client.Undo(r.ctx, &errandv1.UndoRequest{Selection: &errandv1.ChangeSelection{Workspace: r.Work}})
	if err == nil || sdk.AsError(err).Code != sdk.CodeInvalidArgument {
		t.Errorf("an undo of nothing in particular gave %v", err)
	}
	_, err = r.client.Undo(r.ctx, &errandv1.UndoRequest{Selection: &errandv1.ChangeSelection{CallId: sdk.Last}})
	if err == nil || !strings.Contains(err.Error(), `"last" means the last in one workspace`) {
		t.Errorf("the last call of no workspace gave %v", err)
	}
	undone, err := r.client.Undo(r.ctx, &errandv1.UndoRequest{Selection: selection})
	r.check(err)
	if undone.GetCallId() == "" || len(undone.GetFiles()) != 2 {
		t.Errorf("the undo gave %v", undone)
	}
	before.Expect(t, r.Work)
}
