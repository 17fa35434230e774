package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestABatchIsAnsweredAsOne(t *testing.T) {
	var out bytes.Buffer
	conn := newLink(strings.NewReader(
		`[{"jsonrpc":"2.0","id":1,"method":"ping"}, {"jsonrpc":"2.0","method":"note"}, 7, {"jsonrpc":"2.0","id":"b","method":"ping"}]`), &out, nil)
	for range 3 {
		message, err := conn.read()
		if err != nil || out.Len() > 0 {
			t.Fatalf("got %v, and the early answer %s", err, &out)
		}
		if req := message.(*jsonrpc.Request); req.IsCall() {
			_ = conn.write(&jsonrpc.Response{ID: req.ID, Result: json.RawMessage("{}")})
		}
	}
	var answers []struct{ ID any }
	if err := json.Unmarshal(out.Bytes(), &answers); err != nil || len(answers) != 3 || answers[1].ID != 1.0 || answers[2].ID != "b" {
		t.Errorf("got %s", &out)
	}
}

func FuzzAnAbridgedLineIsStillJSON(f *testing.F) {
	for _, seed := range []string{"x", `"`, `\`, "\x01", "a\u2028", "é😀"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const limit = 4 << 10
		line, _ := json.Marshal([]any{strings.Repeat(text+"-", limit), 42})
		got, wasAbridged, _ := readLine(bufio.NewReaderSize(bytes.NewReader(line), 64), limit)
		var values []any
		if err := json.Unmarshal(got, &values); err != nil || !wasAbridged || values[1] != 42.0 {
			t.Errorf("got %s: %v", got, err)
		}
	})
}
