package approvals

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

func TestADeletedFolderIsNoticed(t *testing.T) {
	agent, operator := pair(t)
	operator.approve(agent.ask("remembered", "pending").id, sdk.ScopeAlways)
	call := agent.wait("a")
	folder := filepath.Join(agent.StateDir, folderName)
	agent.must(os.Rename(folder, filepath.Join(t.TempDir(), "gone")))

	// The waiting call joins the new queue, where a new host finds it too.
	call.next()
	if got := start(t, agent.StateDir).list(); len(got) != 1 || got[0].GetId() != call.id {
		t.Fatalf("the new queue holds %v", got)
	}
	operator.approve(call.id, sdk.ScopeOnce)
	call.expect(t, "approved")
	if got := agent.grants(nil); len(got) != 0 {
		t.Errorf("deleted approvals are still remembered: %v", got)
	}
}

func TestARequestThatHasGoneLeavesNoBytes(t *testing.T) {
	agent, operator := pair(t)
	secret := []byte("tell-nobody")
	stored := func() bool {
		paths, err := filepath.Glob(filepath.Join(agent.StateDir, folderName, "*"))
		agent.must(err)
		for _, path := range paths {
			if data, _ := os.ReadFile(path); bytes.Contains(data, secret) {
				return true
			}
		}
		return false
	}
	agent.ask("stays in the queue", "pending")
	for name, end := range map[string]func(*asking){
		"approved": func(a *asking) { operator.approve(a.id, sdk.ScopeOnce) },
		"denied":   func(a *asking) { operator.deny(a.id, "") },
		"canceled": func(a *asking) { a.cancel() },
	} {
		request := agent.call(name)
		request.Attended, request.Request.Input = true, bytes.Repeat(secret, 1000)
		call := agent.begin(request)
		if !stored() {
			t.Fatal("the request is not stored")
		}
		end(call)
		testkit.Eventually(t, "the request is erased once "+name, func() bool { return !stored() })
	}
}

func TestADatabaseDeletedWithoutItsLogIsReplaced(t *testing.T) {
	agent, operator := pair(t)
	operator.deny(agent.ask("before", "pending").id, "")
	agent.ask("forgotten", "pending")
	agent.must(os.Remove(filepath.Join(agent.StateDir, folderName, "approvals.db")))
	id := agent.ask("after", "pending").id
	if got := operator.list(); len(got) != 1 || got[0].GetId() != id {
		t.Errorf("the queue holds %v", got)
	}
}
