//go:build linux

package e2e

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
)

func TestACallCanceledWhileItsRowWaitsDoesNotRun(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	m.Exec("true")
	db, err := sql.Open("sqlite", filepath.Join(s.State, "record.db")+"?_busy_timeout=60000&_txlock=immediate")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	lock, err := db.BeginTx(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}

	id := m.Start("local_exec", testkit.Input{"command": "echo ran >marker"})
	time.Sleep(300 * time.Millisecond) // a call that has not got as far as its row must end the same way
	m.Cancel(id)
	m.Reply(m.Request("ping", nil))
	time.Sleep(100 * time.Millisecond) // the SDK cancels on a goroutine of its own
	_ = lock.Rollback()

	if reply := m.Reply(id); reply.Error == nil && !strings.Contains(string(reply.Result), "canceled before it ran") || s.Get("marker") != "" {
		t.Errorf("got %s, and the marker holds %q", reply.Result, s.Get("marker"))
	}
}
