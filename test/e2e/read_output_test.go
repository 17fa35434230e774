package e2e

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTheLastOutputIsSearched(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m, other := s.MCP(), s.MCP()
	wantFailure(t, m.Call("read_output", testkit.Input{"call_id": "last"}), "not_found")
	m.Exec("echo earlier")
	id := m.Exec(`printf 'ok\nFAIL a\r\nok\nFAIL b'`).Str("call_id")
	other.Exec("echo of another session")

	all := m.OK("read_output", testkit.Input{"call_id": "last", "pattern": `^FAIL \w$`})
	if all.Str("content") != "3:FAIL a\n14:FAIL b\n" || all.Str("of_call") != id || all.Fields["next_offset"] != nil {
		t.Errorf("got %v", all.Fields)
	}
	first := m.OK("read_output", testkit.Input{"call_id": id, "pattern": "FAIL", "limit": 10})
	rest := m.OK("read_output", testkit.Input{"call_id": id, "pattern": "FAIL", "offset": first.Fields["next_offset"]})
	if first.Str("content") != "3:FAIL a\n" || rest.Str("content") != "14:FAIL b\n" {
		t.Errorf("got %v and then %v", first.Fields, rest.Fields)
	}
	wantFailure(t, m.Call("read_output", testkit.Input{"call_id": id, "pattern": "("}), "invalid_argument")

	m.Exec("echo FAIL c >&2")
	if got := m.OK("read_output", testkit.Input{"call_id": "last", "pattern": "FAIL"}); !strings.Contains(got.Str("note"), "stderr") {
		t.Errorf("nothing tells of the match in stderr: %v", got.Fields)
	}

	m.Start("local_exec", testkit.Input{"command": "echo waiting; sleep 600"})
	testkit.Eventually(t, "the running command's output is read", func() bool {
		running := m.OK("read_output", testkit.Input{"call_id": "last"})
		return running.Str("content") == "waiting\n" && running.Fields["running"] == true
	})
}
