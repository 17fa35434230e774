//go:build linux

package e2e

import (
	"database/sql"
	"fmt"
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
	_ = lock.Rollback()

	if reply := m.Reply(id); !strings.Contains(string(reply.Result), "canceled before it ran") || s.Get("marker") != "" {
		t.Errorf("got %s, and the marker holds %q", reply.Result, s.Get("marker"))
	}
}

func TestEveryCallThatIsCanceledAtOnceHasItsRow(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	const calls = 20
	var lines []string
	for id := 100; id < 100+calls; id++ {
		lines = append(lines,
			fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"local_exec","arguments":{"command":"sleep 600"}}}`, id),
			fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)) //nolint:misspell // MCP's spelling
	}
	m.SendLine(strings.Join(lines, "\n"))
	for id := 100; id < 100+calls; id++ {
		if result := m.Finish(id); result.Code() != "unavailable" && result.Str("status") != "canceled" {
			t.Errorf("got %v", result.Fields)
		}
	}
	var rows []gateRow
	if s.JSON(&rows, "records", "list"); len(rows) != calls {
		t.Errorf("%d calls left %d rows", calls, len(rows))
	}
}
