//go:build unix

package e2e

import (
	"database/sql"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	_ "modernc.org/sqlite"

	"github.com/errand/errand/internal/testkit"
)

type recordedCall struct {
	CallID string `json:"call_id"`
	State  string
	Input  struct{ Command string }
}

func recordedCalls(s *testkit.Scratch, filters ...string) (rows []recordedCall) {
	s.JSON(&rows, append([]string{"records", "list", "--limit", "0"}, filters...)...)
	return rows
}

func TestRecordOfAKilledHost(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	cmd := s.Command("mcp")
	host := s.StartMCP(cmd)
	host.Initialize("2025-06-18", testkit.Input{})
	host.Start("local_exec", testkit.Input{"command": "echo so far; sleep 600"})
	testkit.Eventually(t, "the output is recorded", func() bool { return s.Run("records", "output", "last").Stdout == "so far\n" })
	if rows := recordedCalls(s, "--state", "running"); len(rows) != 1 {
		t.Fatalf("running: %+v", rows)
	}
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "the row is interrupted", func() bool { return len(recordedCalls(s, "--state", "interrupted")) == 1 })
	if shown := s.OK("records", "show", "last"); !strings.Contains(shown, "interrupted") || !strings.Contains(shown, "│ so far") {
		t.Errorf("show printed:\n%s", shown)
	}
}

func TestRecordOfManyHosts(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	hosts := []*testkit.MCP{s.MCP(), s.MCP(), s.MCP()}
	requests, made := map[*testkit.MCP][]int{}, map[string]bool{}
	for range 15 {
		for _, host := range hosts {
			requests[host] = append(requests[host], host.Start("local_exec", testkit.Input{"command": "true"}))
		}
	}
	for host, ids := range requests {
		for _, id := range ids {
			made[host.Finish(id).Str("call_id")] = true
		}
	}
	rows := recordedCalls(s, "--state", "finished")
	for _, row := range rows {
		delete(made, row.CallID)
	}
	if len(rows) != 45 || len(made) != 0 {
		t.Errorf("%d rows, and none for %v", len(rows), made)
	}
}

func TestRecordWithANewerSchemaStopsCalls(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	host := s.MCP()
	host.Exec("true")
	db, err := sql.Open("sqlite", filepath.Join(s.State, "record.db")+"?_busy_timeout=60000")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec("PRAGMA user_version = 99"); err != nil {
		t.Fatal(err)
	}
	result := host.Call("local_exec", testkit.Input{"command": "echo x >ran"})
	if result.Code() != "unavailable" || !strings.Contains(result.Message(), "restart errand") || s.Get("ran") != "" {
		t.Errorf("got %q: %s", result.Code(), result.Message())
	}
}

func TestRecordKeepsBothEndsOfAFlood(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	id := s.MCP().Exec("echo first; head -c 20000000 /dev/zero; echo last").Str("call_id")
	got := s.Run("records", "output", id, "--raw")
	if len(got.Stdout) != 16<<20 || !strings.HasPrefix(got.Stdout, "first\n") || !strings.HasSuffix(got.Stdout, "\x00last\n") ||
		!strings.Contains(got.Stderr, "3222795 bytes from offset 8388608") {
		t.Errorf("%d bytes, and %q", len(got.Stdout), got.Stderr)
	}
}

func TestRecordNeverDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	const active = "\x1b]0;title\a\u009b2J\u202e\r"
	host := s.MCP()
	host.Call(active, testkit.Input{active: active})
	command := "printf %s '" + active + "'"
	host.Exec(command)

	for _, args := range []string{"list", "list --json", "show last", "show last --json", "output last", "export", "export --json"} {
		out := s.OK(append([]string{"records"}, strings.Fields(args)...)...)
		if strings.ContainsAny(out, "\x1b\a\u009b\u202e\r") || !strings.Contains(out, "title") {
			t.Errorf("records %s printed %q", args, out)
		}
	}
	var rows []recordedCall
	if err := json.Unmarshal([]byte(s.OK("records", "export", "--json")), &rows); err != nil || rows[0].Input.Command != command {
		t.Errorf("the export has %+v, %v", rows, err)
	}
	if raw := s.OK("records", "output", "last", "--raw"); raw != active {
		t.Errorf("a pipe got %q", raw)
	}

	cmd := s.Command("records", "output", "last", "--raw")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	seen, _ := io.ReadAll(terminal) // it ends with EIO
	if cmd.Wait() == nil || !strings.Contains(string(seen), "a file or a pipe") {
		t.Errorf("a terminal got %q", seen)
	}
}
