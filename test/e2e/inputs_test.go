//go:build linux

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAWholeNumberMayBeWrittenAsAFloat(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put("1.0", "a\nb\nc\n")
	m := s.MCP()
	if got := m.OK("read_file", testkit.Input{"file_path": "1.0", "offset": json.Number("2.0"), "limit": json.Number("1e1")}).Str("content"); got != "b\nc\n" {
		t.Errorf("got %q", got)
	}
	wantFailure(t, m.Call("read_file", testkit.Input{"file_path": "1.0", "limit": 1.5}), "invalid_argument", "integer")
	wantFailure(t, m.Call("read_file", testkit.Input{"file_path": "1.0", "limit": 1e30}), "invalid_argument", "in range")
}

func TestOddInputGetsItsRealCause(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"local_execution", "file_read", "terminal"}})
	m := s.MCP()
	for _, path := range []string{"/dev/stdin", "/proc/mounts", "/proc/self/status"} {
		wantFailure(t, m.Call("read_file", testkit.Input{"file_path": path}), "invalid_argument", "in each process")
	}
	for _, length := range []int{300, 4090, 5000, 100_000} {
		wantFailure(t, m.Call("local_exec", testkit.Input{"command": "true", "directory": strings.Repeat("x", length)}), "invalid_argument", "too long")
	}
	wantFailure(t, m.Call("terminal_read", testkit.Input{"terminal_id": "t", "until": "("}), "invalid_argument", "`(`")
}
