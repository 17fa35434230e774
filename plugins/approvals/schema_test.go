package approvals

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/errand/errand/sdk"
)

// local opens the state folder's queue in the test's own process.
func local(t *testing.T, stateDir string) *queue {
	t.Helper()
	q := &queue{}
	if err := q.locate(stateDir); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(q.close)
	return q
}

// stateWith returns a state folder whose database holds data.
func stateWith(t *testing.T, data []byte) string {
	t.Helper()
	q := local(t, t.TempDir())
	if err := os.Mkdir(q.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(q.path(), data, 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(q.dir)
}

// The fixture was written by schema version 1, and is never regenerated. Its
// rows expire in the year 2200.
func TestADatabaseOfVersion1StillWorks(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/v1.db")
	if err != nil {
		t.Fatal(err)
	}
	h := start(t, stateWith(t, data))
	if grants := h.grants(&h.Session); len(grants) != 1 || grants[0].GetProposal().GetDescription() != "exactly remembered" {
		t.Errorf("remembered: %v", grants)
	}
	queue := h.list()
	if len(queue) != 1 || queue[0].GetFingerprint() != "parked" {
		t.Fatalf("the queue: %v", queue)
	}
	h.approve(queue[0].GetId(), sdk.ScopeOnce)
	h.ask("parked", "approved")
	h.ask("approved", "approved")
	h.ask("denied", "denied")
}

func TestANewerSchemaRefusesCalls(t *testing.T) {
	running, later := pair(t)
	running.approve(running.ask("a", "pending").id, sdk.ScopeOnce)
	running.must(local(t, running.StateDir).update(func(t *tx) {
		t.exec(fmt.Sprint("PRAGMA user_version = ", len(migrations)+1))
	}))
	for _, h := range []*host{running, later} {
		err := h.begin(h.call("a")).finish().err
		expectCode(t, err, codes.Unknown)
		if !strings.Contains(fmt.Sprint(err), "restart") {
			t.Errorf("the error is %v", err)
		}
	}
}

func TestADamagedDatabaseRefusesCalls(t *testing.T) {
	t.Parallel()
	h := start(t, stateWith(t, []byte(strings.Repeat("not a database ", 100))))
	expectCode(t, h.begin(h.call("a")).finish().err, codes.Unknown)
	if found := h.Diagnose(); len(found) != 1 || found[0].Fix == "" {
		t.Errorf("the diagnosis is %v", found)
	}
}

func TestLookingCreatesNothing(t *testing.T) {
	t.Parallel()
	h := start(t, t.TempDir())
	h.list()
	h.grants(&h.Session)
	h.EndSession()
	if found := h.Diagnose(); len(found) != 1 || found[0].Fix != "" {
		t.Errorf("the diagnosis is %v", found)
	}
	if entries, err := os.ReadDir(h.StateDir); err != nil || len(entries) != 0 {
		t.Errorf("the state folder holds %v, %v", entries, err)
	}
}
