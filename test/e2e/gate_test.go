//go:build linux

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

type gateRow struct {
	CallID                 string `json:"call_id"`
	State, Decision, Agent string
	Approver               string
	Rule                   *struct {
		Name string
		Line int
	}
}

func rowOfCall(s *testkit.Scratch, result testkit.Result) (row gateRow) {
	s.JSON(&row, "records", "show", result.Str("call_id"))
	return row
}

// queuedRequest waits for the one request in the approval queue.
func queuedRequest(t *testing.T, s *testkit.Scratch) string {
	t.Helper()
	var queue []struct{ ID string }
	testkit.Eventually(t, "a request is queued", func() bool {
		s.JSON(&queue, "approvals", "list")
		return len(queue) == 1
	})
	return queue[0].ID
}

func TestARefusalSaysWhatIsMissingAndTheFix(t *testing.T) {
	t.Parallel()
	const switchOn, grant = "errand config set execution.enabled true", "errand agent update builder --add-builtin-tool local_execution"
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = false", Capabilities: []string{"file_read"}})
	m := s.MCP()
	touch := testkit.Input{"command": "touch ran"}
	wantFailure(t, m.Call("local_exec", touch), "disabled", switchOn, grant)
	s.OK(strings.Fields(switchOn)[1:]...)
	wantFailure(t, m.Call("local_exec", touch), "not_granted", grant)
	if _, err := os.Stat(s.Path("ran")); err == nil || slices.Contains(m.Tools(), "local_exec") {
		t.Error("the command ran, or was offered")
	}
	s.OK(strings.Fields(grant)[1:]...)
	m.OK("local_exec", touch)
	wantFailure(t, m.Call("local_exce", touch), "not_found", `Did you mean "local_exec"?`)
}

func TestEveryCallHasARowWithItsRule(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: "default = \"allow\"\ndeny \"no-rm\" {\nrun = [\"rm *\"]\n}"})
	m := s.MCP("--log-level", "info")
	if row := rowOfCall(s, m.Call("local_exec", testkit.Input{"command": "rm private-words"})); row.State != "refused" || row.Decision != "deny" || row.Rule.Name != "no-rm" || row.Rule.Line != 9 {
		t.Errorf("got %+v, %+v", row, row.Rule)
	}
	if row := rowOfCall(s, m.Call("local_exec", testkit.Input{"commnd": "private-words"})); row.State != "refused" || row.Decision != "" {
		t.Errorf("got %+v", row)
	}
	if row := rowOfCall(s, m.Exec("echo private-words")); row.State != "finished" || row.Agent != "builder" {
		t.Errorf("got %+v", row)
	}
	if log := m.Log(); strings.Contains(log, "private-words") || !strings.Contains(log, "a tool ran") {
		t.Errorf("the log should say that a tool ran, and no more:\n%s", log)
	}
}

func TestACallThatCannotBeRecordedDoesNotRun(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	obstacle := s.Put(s.State+"/record.db/in-the-way", "")
	m := s.MCP()
	wantFailure(t, m.Call("local_exec", testkit.Input{"command": "echo x >>runs"}), "unavailable", "could not be recorded")
	if err := os.RemoveAll(strings.TrimSuffix(obstacle, "/in-the-way")); err != nil {
		t.Fatal(err)
	}
	m.Exec("echo x >>runs")
	if s.Get("runs") != "x\n" {
		t.Errorf("got %q", s.Get("runs"))
	}
}

func TestCallsPastTheLimitWaitTheirTurn(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = true\nmax_concurrent_calls = 2"})
	if err := syscall.Mkfifo(s.Path("go"), 0o600); err != nil {
		t.Fatal(err)
	}
	m := s.MCP()
	first := m.Start("local_exec", testkit.Input{"command": "echo $$ >a; cat go; echo first >>order"})
	m.Start("local_exec", testkit.Input{"command": "echo $$ >b; sleep 600"})
	s.PIDIn("a")
	s.PIDIn("b")
	third := m.Start("local_exec", testkit.Input{"command": "echo third >>order"})
	m.Tools()
	s.Put("go", "")
	m.Finish(first)
	m.Finish(third)
	if s.Get("order") != "first\nthird\n" {
		t.Errorf("got %q", s.Get("order"))
	}
}

func TestAWaitingCallIsJudgedAgainOnceApproved(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	m := s.StartMCP(s.Command("mcp"))
	m.Initialize("2025-11-25", testkit.Input{"elicitation": testkit.Input{}})
	accept := func(form testkit.Message) {
		m.Send(testkit.Input{"id": form.ID, "result": testkit.Input{"action": "accept", "content": once}})
	}

	call := m.Start("local_exec", testkit.Input{"command": "touch ran"})
	form := m.Await("elicitation/create")
	s.Set(testkit.Setup{Policy: "deny \"late\" {\nrun = [\"touch *\"]\n}"})
	accept(form)
	wantFailure(t, m.Finish(call), "denied", "late")

	s.Put("seen", "as shown")
	s.Put("other", "untouched")
	link := func(target string) {
		_ = os.Remove(s.Path("link"))
		if err := os.Symlink(target, s.Path("link")); err != nil {
			t.Fatal(err)
		}
	}
	link("seen")
	call = m.Start("write_file", testkit.Input{"file_path": "link", "content": "new"})
	form = m.Await("elicitation/create")
	link("other")
	accept(form)
	again := m.Await("elicitation/create")
	m.Send(testkit.Input{"id": again.ID, "result": testkit.Input{"action": "decline"}})
	wantFailure(t, m.Finish(call), "denied")
	if s.Get("other") != "untouched" || s.Get("seen") != "as shown" {
		t.Error("an approval was used for another file")
	}
}

func TestWithoutTheApprovalsPluginWhatAsksIsRefused(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`, Extra: "plugin \"approvals\" {\nenabled = false\n}"})
	m := s.MCP()
	wantFailure(t, m.Call("local_exec", testkit.Input{"command": "uname"}), "unavailable", "approvals", "switched off")
	m.Exec("true")
}

func TestReadOutputIsForAnAgentsOwnCalls(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = true\noutput_bytes = 500", Extra: "agent \"other\" {\ncapabilities = [\"local_execution\"]\n}"})
	m := s.MCP("--agent", "builder")
	id := m.Exec("seq 100000 199999; echo why >&2").Str("call_id")
	middle := m.OK("read_output", testkit.Input{"call_id": id, "offset": 7 * 50_000, "limit": 7})
	if middle.Str("content") != "150000\n" || middle.Fields["next_offset"] != float64(7*50_001) {
		t.Errorf("got %v", middle.Fields)
	}
	if end := m.OK("read_output", testkit.Input{"call_id": id, "stream": "stderr"}); end.Str("content") != "why\n" || end.Fields["next_offset"] != nil {
		t.Errorf("got %v", end.Fields)
	}
	other := s.MCP("--agent", "other", "--workspace", s.Work)
	for _, input := range []testkit.Input{{"call_id": id}, {"call_id": id, "offset": 1 << 40}, {"call_id": "../x"}} {
		wantFailure(t, other.Call("read_output", input), "not_found")
	}
}

func TestAHelperAgentGetsNoMoreThanItsCreator(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"resource_management", "file_read", "local_execution", "terminal"}})
	m := s.MCP()
	create := func(name string, capabilities ...string) testkit.Result {
		return m.Call("create_agent", testkit.Input{"name": name, "capabilities": capabilities})
	}
	wantFailure(t, create("a", "local_execution"), "denied")
	wantFailure(t, create("a", "terminal"), "denied")
	wantFailure(t, create("a", "file_write"), "not_granted")
	wantFailure(t, create("../a", "file_read"), "invalid_argument")
	if made := create("a", "file_read"); made.Str("agent") != "builder/a" || made.Str("session_id") == "" {
		t.Errorf("got %v", made.Fields)
	}
	wantFailure(t, create("a", "file_read"), "conflict")
}

func TestASessionFollowsItsAgent(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	s.OK("agent", "update", "builder", "--working-directory", s.Home)
	s.OK("agent", "create", "second")
	if got := m.Exec("pwd").Str("stdout"); got != fmt.Sprintln(s.Home) {
		t.Errorf("got %q", got)
	}
	s.OK("agent", "delete", "builder")
	wantFailure(t, m.Call("local_exec", testkit.Input{"command": "true"}), "not_granted", "builder")
}
