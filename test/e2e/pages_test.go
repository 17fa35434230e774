package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestPagesFitTheClientAndLoseNothing(t *testing.T) {
	t.Parallel()
	const room = 2000
	s := testkit.New(t)
	want := strings.Repeat("\"a\"\t(é)\n", 400) + strings.Repeat(`\`, 3000) + "\nend"
	s.Put("f", want)
	for n := range 150 {
		s.Put(fmt.Sprintf("many/a-file-with-a-long-name-%d", n), "needle\n")
	}
	m := s.MCP("--result-bytes", fmt.Sprint(room))
	call := func(tool string, input testkit.Input) testkit.Result {
		t.Helper()
		result := m.OK(tool, input)
		encoded, err := json.Marshal(result.Fields)
		if err != nil || len(encoded) > room || len(result.Text()) > room {
			t.Fatalf("%s gave %d bytes of JSON and %d of text, %v", tool, len(encoded), len(result.Text()), err)
		}
		return result
	}

	m.Exec("cat f")
	for tool, input := range map[string]testkit.Input{"read_file": {"file_path": "f"}, "read_output": {"call_id": "last"}} {
		var got strings.Builder
		for more := true; more; {
			page := call(tool, input)
			got.WriteString(page.Str("content"))
			input["offset"], more = page.Fields["next_offset"], page.Fields["next_offset"] != nil
			delete(input, "byte_offset")
			if within, ok := page.Fields["next_byte_offset"]; ok {
				input["byte_offset"] = within
			}
		}
		if got.String() != want {
			t.Errorf("the pages of %s make %d bytes, of %d", tool, got.Len(), len(want))
		}
	}
	for tool, input := range map[string]testkit.Input{"search": {"pattern": "needle"}, "find_files": {"pattern": "*"}, "list_directory": {"path": "many"}} {
		result := call(tool, input)
		if result.Fields["truncated"] != true || !strings.HasPrefix(result.Text(), "["+result.Str("note")+"]") {
			t.Errorf("%s gave %.200s", tool, result.Text())
		}
	}
}
