//go:build linux

package e2e

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// startInHome starts a server as a desktop app does, with no workspace configured.
// The file "which" in the folder that it returns says "project".
func startInHome(t *testing.T, env ...string) (m *testkit.MCP, project string) {
	s := testkit.New(t)
	s.Configure(`agent "a" { capabilities = ["file_read"] }`)
	s.Put(s.Home+"/which", "home")
	project = filepath.Dir(s.Put("my project/which", "project"))
	cmd := s.Command("mcp")
	cmd.Dir = s.Home
	for _, name := range env {
		cmd.Env = append(cmd.Env, name+"="+project)
	}
	return s.StartMCP(cmd), project
}

func rootsAnswer(folders ...string) testkit.Input {
	roots := []testkit.Input{{"uri": "https://example.com/"}}
	for _, folder := range folders {
		roots = append(roots, testkit.Input{"uri": (&url.URL{Scheme: "file", Path: folder}).String()})
	}
	return testkit.Input{"roots": roots}
}

var readWhich = testkit.Input{"file_path": "which"}

func TestTheClientsRootIsTheWorkspace(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"} {
		m, project := startInHome(t)
		m.Initialize(version, testkit.Input{"roots": testkit.Input{}})
		callAnswering := func(answer testkit.Input) testkit.Result {
			id := m.Start("read_file", readWhich)
			m.Send(testkit.Input{"id": m.Await("roots/list").ID, "result": answer})
			return m.Finish(id)
		}
		wantFailure(t, callAnswering(rootsAnswer(string(os.PathSeparator))), "unavailable", "no workspace", "--workspace")
		if got := callAnswering(rootsAnswer(project+"/gone", project)); got.Str("content") != "project" {
			t.Errorf("%s: got %v", version, got.Fields)
		}
		m.OK("read_file", readWhich) // and it does not ask again
	}
}

func TestAStatelessClientIsAskedForItsRoot(t *testing.T) {
	t.Parallel()
	m, project := startInHome(t)
	params := testkit.Input{"name": "read_file", "arguments": readWhich, "_meta": testkit.Input{
		"io.modelcontextprotocol/protocolVersion":    "2026-07-28",
		"io.modelcontextprotocol/clientCapabilities": testkit.Input{"roots": testkit.Input{}},
	}}
	var question struct {
		RequestState  string
		InputRequests map[string]struct{ Method string }
	}
	first := m.Reply(m.Request("tools/call", params)).Result
	if err := json.Unmarshal(first, &question); err != nil || question.InputRequests["roots"].Method != "roots/list" {
		t.Fatalf("got %s: %v", first, err)
	}
	params["requestState"] = question.RequestState
	params["inputResponses"] = testkit.Input{"roots": rootsAnswer(project)}
	if got := m.Finish(m.Request("tools/call", params)); got.Str("content") != "project" {
		t.Errorf("got %v", got.Fields)
	}
}

func TestWithoutRootsTheWorkspaceIsNeverTheHomeFolder(t *testing.T) {
	t.Parallel()
	m, _ := startInHome(t, "CLAUDE_PROJECT_DIR")
	m.Initialize("2025-06-18", testkit.Input{})
	if got := m.OK("read_file", readWhich).Str("content"); got != "project" {
		t.Errorf("got %q", got)
	}
	m, _ = startInHome(t)
	m.Initialize("2025-06-18", testkit.Input{})
	wantFailure(t, m.Call("read_file", readWhich), "unavailable", "no workspace")
}

func TestAdviceNamesOnlyToolsOnOffer(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"local_execution", "file_write"}, Policy: testkit.AllowAll + `deny "no" { read = ["**/.env"] }`})
	s.Put("sub/.env", "")
	m := s.MCP()
	said := string(m.Reply(m.Request("tools/list", testkit.Input{})).Result) +
		m.Exec("sleep 600 &").Text() +
		m.Call("local_exec", testkit.Input{"command": "cp -r sub copy"}).Text() +
		m.Call("write_file", testkit.Input{"file_path": "new/", "content": ""}).Text() +
		m.Call("edit_file", testkit.Input{"file_path": "sub", "old_string": "a", "new_string": "b"}).Text()
	for _, advice := range []string{"left running", "name the files", "names a directory", "is a directory"} {
		if !strings.Contains(said, advice) {
			t.Errorf("%q is missing from %s", advice, said)
		}
	}
	for _, tool := range []string{"terminal_start", "search tool", "find_files", "list_directory", "read_file"} {
		if strings.Contains(said, tool) {
			t.Errorf("%s is named in %s", tool, said)
		}
	}
}
