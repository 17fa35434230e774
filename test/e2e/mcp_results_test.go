//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// shown is what a client can show a model of a result.
type shown struct {
	Content []struct{ Type, Text string }
	JSON    json.RawMessage `json:"structuredContent"`
}

func (r shown) text() string { return r.Content[0].Text }

// callWithin makes a call, and checks that neither form of its result exceeds limit.
func callWithin(t *testing.T, m *testkit.MCP, limit int, tool string, input testkit.Input) shown {
	t.Helper()
	var result shown
	if err := json.Unmarshal(m.Reply(m.Start(tool, input)).Result, &result); err != nil {
		t.Fatal(err)
	}
	if len(result.text()) > limit || len(result.JSON) > limit {
		t.Errorf("%s gave %d bytes of text and %d of JSON, want at most %d", tool, len(result.text()), len(result.JSON), limit)
	}
	return result
}

func TestATextResultIsLittleMoreThanTheOutput(t *testing.T) {
	t.Parallel()
	m := testkit.New(t).MCP("--results", "text")
	for command, want := range map[string]string{
		"echo hi":             "Exit code 0.\nhi",
		"echo no >&2; exit 3": "Exit code 3.\n--- stderr ---\nno",
	} {
		if result := callWithin(t, m, 60, "local_exec", testkit.Input{"command": command}); result.text() != want || result.JSON != nil {
			t.Errorf("%s: got %q and %s, want only %q", command, result.text(), result.JSON, want)
		}
	}
	if text := callWithin(t, m, 200, "local_exec", testkit.Input{"command": "touch new"}).text(); !strings.Contains(text, "call_id: ") {
		t.Errorf("a call that can be undone gave no id: %q", text)
	}
}

func TestTheStartersToolListIsSmall(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	if err := os.Remove(s.Config); err != nil {
		t.Fatal(err)
	}
	s.OK("config", "init")
	s.OK("config", "set", "execution.enabled", "true")
	m := s.MCP("--results", "text", "--workspace", s.Work)
	list := string(m.Reply(m.Request("tools/list", testkit.Input{})).Result)
	if len(list) >= 12_000 || !strings.Contains(list, `"local_exec"`) || strings.Contains(list, "outputSchema") {
		t.Errorf("the list has %d bytes, want under 12000 and no output schemas:\n%s", len(list), list)
	}
	for _, perTool := range []string{`"anthropic/alwaysLoad":true`, `"anthropic/maxResultSizeChars":500000`} {
		if got, want := strings.Count(list, perTool), len(m.Tools()); got != want {
			t.Errorf("%d of %d tools have %s", got, want, perTool)
		}
	}
	t.Logf("%d tools take %d bytes", len(m.Tools()), len(list))
}

func TestNoResultExceedsTheClientsLimit(t *testing.T) {
	t.Parallel()
	const limit = 2000
	for _, form := range []string{"structured", "text"} {
		s := testkit.New(t)
		m := s.MCP("--results", form, "--result-bytes", strconv.Itoa(limit))
		// Quotes and control characters grow in JSON, and the new files add a field of the host's.
		command := `touch a-long-name-{1..200}; echo first; yes $'"\x01"' | head -n 9000; echo last`
		result := callWithin(t, m, limit, "local_exec", testkit.Input{"command": command})
		if !regexp.MustCompile(`(?s)read_output with call_id.*first.*bytes omitted.*last`).MatchString(result.text()) {
			t.Errorf("%s: the advice or an end of the output is missing:\n%s", form, result.text())
		}
		callWithin(t, m, limit, "list_directory", testkit.Input{})
		callWithin(t, m, limit, "read_output", testkit.Input{"call_id": "last"})

		misspelled := testkit.Input{}
		for n := range 12 {
			misspelled[strings.Repeat("\x01", 70)+strconv.Itoa(n)] = 1 // quoting makes each name four times as long
		}
		refusal := callWithin(t, m, limit, "read_file", misspelled).text()
		if !strings.Contains(refusal, "errand records show") || !strings.Contains(refusal, "invalid_argument") {
			t.Errorf("%s: got %s", form, refusal)
		}
	}
}

func TestTheRestOfAThirdPartysResultCanBeRead(t *testing.T) {
	t.Parallel()
	const limit = 1500
	greeting := strings.Repeat("é0123456789", 400)
	s := testkit.New(t)
	s.Set(trialSetup(t, fmt.Sprintf("settings = { greeting = %q }", greeting)))
	m := s.MCP("--result-bytes", strconv.Itoa(limit))

	cut := callWithin(t, m, limit, "trial", testkit.Input{"do": "greet"}).text()
	advice := regexp.MustCompile(`(?s)^\[.* call_id "(\w+)", stream "(\w+)" and offset (\d+)\.\]\n(.*)`).FindStringSubmatch(cut)
	if advice == nil {
		t.Fatalf("got %s", cut)
	}
	whole := advice[4]
	for offset := any(advice[3]); offset != nil; {
		page := m.OK("read_output", testkit.Input{"call_id": advice[1], "stream": advice[2], "offset": offset})
		whole += page.Str("content")
		offset = page.Fields["next_offset"]
	}
	var result struct{ Said string }
	if err := json.Unmarshal([]byte(whole), &result); err != nil || result.Said != greeting {
		t.Errorf("the pieces make %s: %v", whole, err)
	}
}

func TestTheOutputOfACallThatTheClientGaveUpOnCanBeRead(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP("--results", "text")
	id := m.Start("local_exec", testkit.Input{"command": "echo so far; echo $$ >pid; exec sleep 600"})
	pid := s.PIDIn("pid")
	m.Cancel(id)
	testkit.AwaitEnd(t, pid)
	testkit.Eventually(t, "the output is there", func() bool {
		return strings.Contains(callWithin(t, m, 200, "read_output", testkit.Input{"call_id": "last"}).text(), "so far")
	})
}

func TestCodexGetsAnImageWithNoJSONBesideIt(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	var picture strings.Builder
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	s.Put("a.png", picture.String())
	for client, wantJSON := range map[string]bool{"codex-mcp-client": false, "other": true} {
		m := s.StartMCP(s.Command("mcp"))
		m.Reply(m.Request("initialize", testkit.Input{
			"protocolVersion": "2025-06-18", "capabilities": testkit.Input{}, "clientInfo": testkit.Input{"name": client, "version": "1"},
		}))
		result := callWithin(t, m, 1000, "read_file", testkit.Input{"file_path": "a.png"})
		if len(result.Content) != 2 || result.Content[1].Type != "image" || (result.JSON != nil) != wantJSON {
			t.Errorf("%s: got %v and %s", client, result.Content, result.JSON)
		}
	}
}
