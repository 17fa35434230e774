//go:build linux

package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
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

	var rows []gateRow
	testkit.Eventually(t, "the call has ended", func() bool {
		s.JSON(&rows, "records", "list")
		return len(rows) == 2 && rows[0].State != "running"
	})
	if row := s.OK("records", "show", rows[0].CallID); !strings.Contains(row, "canceled before it ran") || s.Get("marker") != "" {
		t.Errorf("got %s, and the marker holds %q", row, s.Get("marker"))
	}
}

func TestEveryCallThatIsCanceledAtOnceHasItsRowAndNoAnswer(t *testing.T) {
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
	var rows []gateRow
	testkit.Eventually(t, "every call has a closed row", func() bool {
		s.JSON(&rows, "records", "list")
		return len(rows) == calls && !slices.ContainsFunc(rows, func(row gateRow) bool { return row.State == "running" })
	})
	ping := m.Request("ping", nil)
	if next := m.Next(); string(next.ID) != fmt.Sprint(ping) {
		t.Errorf("the canceled call %s was answered: %s", next.ID, next.Result)
	}
}
