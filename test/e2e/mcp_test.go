//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/errand/errand/internal/testkit"
)

var everyCapability = []string{"local_execution", "file_read", "file_write", "search", "terminal", "resource_management"}

func TestEveryOldRevisionOfMCPWorks(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		m := s.StartMCP(s.Command("mcp"))
		if reply := m.Initialize(version, testkit.Input{}); !strings.Contains(string(reply.Result), version) {
			t.Errorf("%s: got %s", version, reply.Result)
		}
		if result := m.Exec("echo hi"); !strings.Contains(result.Text(), "hi") || !strings.Contains(result.Text(), result.Str("call_id")) {
			t.Errorf("%s: got %q", version, result.Text())
		}
	}
}

func TestABadMessageGetsAnErrorAndTheConnectionGoesOn(t *testing.T) {
	t.Parallel()
	m := testkit.New(t).MCP()
	for line, want := range map[string]string{
		`{"jsonrpc": "2.0", "id": 1,`:   "null -32700",
		"\xff\x00":                      "null -32700",
		strings.Repeat("[", 100_000):    "null -32700",
		`5`:                             "null -32600",
		`[]`:                            "null -32600",
		`{"id": "a", "method": "ping"}`: `"a" -32600`,
		`{"jsonrpc": "2.0", "id": "b", "method": 5}`:                            `"b" -32600`,
		`{"jsonrpc": "2.0", "id": {}, "method": "ping"}`:                        "null -32600",
		`{"jsonrpc": "2.0", "id": null, "method": "ping"}`:                      "null -32600",
		`{"jsonrpc": "2.0", "id": 1.5, "method": "ping"}`:                       "1.5 -32600",
		`{"jsonrpc": "2.0", "id": 9007199254740993, "method": "ping"}`:          "9007199254740993 -32600",
		`{"jsonrpc": "2.0", "id": "c", "method": "frob"}`:                       `"c" -32601`,
		`{"jsonrpc": "2.0", "id": "d", "method": "tools/call", "params": 5}`:    `"d" -32602`,
		`{"jsonrpc": "2.0", "id": "e", "method": "tools/call", "params": null}`: `"e" -32600`,
	} {
		m.SendLine(line)
		if reply := m.Next(); reply.Error == nil || fmt.Sprintf("%s %d", reply.ID, reply.Error.Code) != want {
			t.Errorf("%.80s: got %s %+v, want %s", line, reply.ID, reply.Error, want)
		}
	}
	m.SendLine("\r")
	m.SendLine(`{"jsonrpc": "2.0", "id": 999, "result": {}}`)
	wantFailure(t, m.Finish(m.Request("tools/call", testkit.Input{"name": "local_exec", "arguments": "ls"})), "invalid_argument", "must be an object")
	m.Exec("true")
}

func TestACallNeedsAGreetingOrItsOwnRevision(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.StartMCP(s.Command("mcp"))
	const version, capabilities = "io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities"
	call := func(meta testkit.Input) testkit.Message {
		return m.Reply(m.Request("tools/call", testkit.Input{"name": "local_exec", "arguments": appendToRuns, "_meta": meta}))
	}
	for want, meta := range map[string]testkit.Input{
		"-32600 method":                       {version: "2025-11-25"},
		"-32602 missing":                      {version: "2026-07-28"},
		"-32602 missing or invalid":           {version: "2026-07-28", capabilities: 5},
		"-32022 unsupported protocol version": {version: "2099-01-01", capabilities: testkit.Input{}},
	} {
		if reply := call(meta); reply.Error == nil || !strings.HasPrefix(fmt.Sprintf("%d %s", reply.Error.Code, reply.Error.Message), want) {
			t.Errorf("%v: got %s %+v, want %s", meta, reply.Result, reply.Error, want)
		}
	}
	result := string(call(testkit.Input{version: "2026-07-28", capabilities: testkit.Input{}}).Result)
	if s.Get("runs") != "x\n" || !strings.Contains(result, `"resultType":"complete"`) || !strings.Contains(result, `serverInfo":{"name":"errand"`) {
		t.Errorf("got %s, and the runs %q", result, s.Get("runs"))
	}
}

func TestDiscoveryIsNoGreeting(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.StartMCP(s.Command("mcp"))
	const version, capabilities = "io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities"
	if reply := m.Reply(m.Request("server/discover", testkit.Input{"_meta": testkit.Input{version: "2026-07-28", capabilities: testkit.Input{}}})); reply.Error != nil {
		t.Fatalf("got %+v", reply.Error)
	}
	for _, meta := range []testkit.Input{nil, {}, {version: 5}, {version: "2025-11-25"}, {version: "2026-07-28"}, {capabilities: testkit.Input{}}} {
		reply := m.Reply(m.Request("tools/call", testkit.Input{"name": "local_exec", "arguments": appendToRuns, "_meta": meta}))
		if reply.Error == nil || reply.Error.Code != -32602 || s.Get("runs") != "" {
			t.Errorf("%v: got %s %+v", meta, reply.Result, reply.Error)
		}
	}
}

func TestCallsWaitForAClientThatHasStoppedReading(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = true\nmax_concurrent_calls = 1"})
	m := s.MCP()
	var calls []int
	for range 30 {
		// Each result is larger than the pipe.
		calls = append(calls, m.Start("local_exec", testkit.Input{"command": "seq 20000; echo >>runs"}))
	}
	const begun = 1 + 8
	testkit.Eventually(t, "the first calls run", func() bool { return len(s.Get("runs")) >= begun })
	var rows []gateRow
	for range 5 {
		s.JSON(&rows, "records", "list")
	}
	if len(rows) > begun+1 {
		t.Errorf("%d calls ran while no result was read", len(rows))
	}
	for _, call := range calls {
		if result := m.Finish(call); result.IsError {
			t.Errorf("got %v", result.Fields)
		}
	}
}

func TestAnIDInUseGetsAnError(t *testing.T) {
	t.Parallel()
	m := testkit.New(t).MCP()
	id := m.Start("local_exec", testkit.Input{"command": "sleep 600"})
	m.Send(testkit.Input{"jsonrpc": "2.0", "id": id, "method": "ping"})
	if reply := m.Next(); reply.Error == nil || string(reply.ID) != "null" {
		t.Errorf("got %+v", reply)
	}
}

func TestRequestsThatArePipedInAreAllAnswered(t *testing.T) {
	t.Parallel()
	cmd := testkit.New(t).Command("mcp")
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"local_exec","arguments":{"command":"sleep 600"}}}
{"jsonrpc":"2.0","id":3,"method":"tools/list"}`)
	out, err := cmd.Output()
	for _, want := range []string{`"id":1,"result"`, `"id":2,"result"`, `"id":3,"result"`, `"name":"read_file"`} {
		if err != nil || !strings.Contains(string(out), want) {
			t.Errorf("%s is missing from %.300s: %v", want, out, err)
		}
	}
}

func TestAnOversizedCallIsAnsweredByItsID(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	m.SendLine(`{"method":"tools/call","params":{"arguments":{"content":"` + strings.Repeat("x", 65<<20) + `","file_path":"big"},"name":"write_file"},"jsonrpc":"2.0","id":700}`)
	wantFailure(t, m.Finish(700), "too_large")
	if s.Get("big") != "" {
		t.Error("a part of the content was written")
	}
	m.Exec("true")
}

func TestTheEndOfASessionStopsItsCommandsAndClosesTheirRows(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*testkit.MCP){
		"disconnect": func(*testkit.MCP) {},
		"SIGTERM": func(m *testkit.MCP) {
			_ = m.Process.Signal(syscall.SIGTERM)
			testkit.AwaitEnd(t, m.Process.Pid)
		},
	} {
		s := testkit.New(t)
		m := s.MCP()
		m.Start("local_exec", testkit.Input{"command": "setsid sleep 600 & echo $! >pid; wait"})
		below := append([]int{s.PIDIn("pid")}, testkit.Descendants(m.Process.Pid)...)
		end(m)
		if err := m.Close(); err != nil || slices.ContainsFunc(below[:1], testkit.Alive) {
			t.Errorf("%s: the host ended with %v, or before its command did", name, err)
		}
		testkit.AwaitEnd(t, below...)
		var rows []gateRow
		s.JSON(&rows, "records", "list")
		if len(rows) != 1 || rows[0].State != "finished" {
			t.Errorf("%s: got %+v", name, rows)
		}
	}
}

func TestProgressSaysNothingOfTheCommand(t *testing.T) {
	t.Parallel()
	m := testkit.New(t).MCP()
	m.Request("tools/call", testkit.Input{
		"name": "local_exec", "arguments": testkit.Input{"command": "echo private; sleep 600"}, "_meta": testkit.Input{"progressToken": "p"},
	})
	if progress := string(m.Await("notifications/progress").Params); !strings.Contains(progress, `"p"`) || strings.Contains(progress, "private") {
		t.Errorf("got %s", progress)
	}
}

func TestAProgressTokenComesBackAsItWasSent(t *testing.T) {
	t.Parallel()
	m := testkit.New(t).MCP()
	const token = `"progressToken":12345678901234567891`
	m.SendLine(`{"jsonrpc":"2.0","id":700,"method":"tools/call","params":{"name":"local_exec","arguments":{"command":"sleep 600"},"_meta":{` + token + `}}}`)
	if progress := m.Await("notifications/progress"); !strings.Contains(string(progress.Params), token) {
		t.Errorf("got %s", progress.Params)
	}
}

func TestAChangeOfToolsIsAnnounced(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = false"})
	m := s.MCP()
	if slices.Contains(m.Tools(), "local_exec") {
		t.Error("local_exec is offered while commands are off")
	}
	s.Set(testkit.Setup{})
	m.Await("notifications/tools/list_changed")
	if !slices.Contains(m.Tools(), "local_exec") {
		t.Error("local_exec is not offered")
	}
}

func TestToolsAreDescribedBrieflyAndTruly(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: everyCapability})
	s.Put("a.txt", "one\n")
	m := s.MCP()
	var list struct {
		Tools []struct {
			Name, Description         string
			InputSchema, OutputSchema *jsonschema.Schema
			Annotations               struct{ ReadOnlyHint bool }
		}
	}
	if err := json.Unmarshal(m.Reply(m.Request("tools/list", nil)).Result, &list); err != nil {
		t.Fatal(err)
	}
	inputs := map[string]testkit.Input{
		"local_exec": {"command": "kill $$"}, "read_file": {"file_path": "a.txt"}, "write_file": {"file_path": "b", "content": ""},
		"edit_file": {"file_path": "a.txt", "old_string": "e", "new_string": "ce"}, "search": {"pattern": "on"}, "find_files": {"pattern": "*.none"},
	}
	size := 0
	for _, tool := range list.Tools {
		size += len(tool.Name) + len(tool.Description)
		for name, field := range tool.InputSchema.Properties {
			size += len(name) + len(field.Description)
		}
		if changes := slices.Contains([]string{"local_exec", "write_file", "edit_file"}, tool.Name); changes && tool.Annotations.ReadOnlyHint {
			t.Errorf("%s claims to be read-only", tool.Name)
		}
		schema, err := tool.OutputSchema.Resolve(nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, input := range []testkit.Input{inputs[tool.Name], {"wrong": 1}} {
			if result := m.Call(tool.Name, input); schema.Validate(result.Fields) != nil {
				t.Errorf("%s: %v: %v", tool.Name, result.Fields, schema.Validate(result.Fields))
			}
		}
	}
	if size >= 8000 {
		t.Errorf("the %d tools take %d bytes to describe", len(list.Tools), size)
	}
}
