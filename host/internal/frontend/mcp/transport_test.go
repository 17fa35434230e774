package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

func TestABatchIsAnsweredAsOne(t *testing.T) {
	var out bytes.Buffer
	conn := newTransport(strings.NewReader(
		`[{"jsonrpc":"2.0","id":1,"method":"ping"}, {"jsonrpc":"2.0","method":"note"}, 7, {"jsonrpc":"2.0","id":"b","method":"ping"}]`), &out, nil, nil)
	for range 3 {
		message, err := conn.Read(t.Context())
		if err != nil || out.Len() > 0 {
			t.Fatalf("got %v, and the early answer %s", err, &out)
		}
		if req := message.(*jsonrpc.Request); req.IsCall() {
			_ = conn.Write(t.Context(), &jsonrpc.Response{ID: req.ID, Result: json.RawMessage("{}")})
		}
	}
	var answers []struct{ ID any }
	if err := json.Unmarshal(out.Bytes(), &answers); err != nil || len(answers) != 3 || answers[1].ID != 1.0 || answers[2].ID != "b" {
		t.Errorf("got %s", &out)
	}
}

func FuzzATruncatedLineIsStillJSON(f *testing.F) {
	for _, seed := range []string{"x", `"`, `\`, "\x01", "a\u2028", "é😀"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const limit = 4 << 10
		line, _ := json.Marshal([]any{strings.Repeat(text+"-", limit), 42})
		got, truncated, _ := readLine(bufio.NewReaderSize(bytes.NewReader(line), 64), limit)
		var values []any
		if err := json.Unmarshal(got, &values); err != nil || !truncated || values[1] != 42.0 {
			t.Errorf("got %s: %v", got, err)
		}
	})
}

func TestReadingPausesWhileAnswersPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const requests = 100
		var input strings.Builder
		for id := range requests {
			fmt.Fprintf(&input, `{"jsonrpc":"2.0","id":%d,"method":"ping"}`+"\n", id)
		}
		conn := newTransport(strings.NewReader(input.String()), io.Discard, nil, nil)
		// This stands for a blocked write, since synctest cannot wait out a mutex.
		conn.unwritten, conn.backlog = 1, maxBacklog-10*requestOverhead
		var read atomic.Int32
		go func() {
			for range requests {
				_, _ = conn.Read(t.Context())
				read.Add(1)
			}
		}()
		synctest.Wait()
		if read.Load() != 10 {
			t.Errorf("%d requests were read, want the 10 that the backlog has room for", read.Load())
		}
		conn.mu.Lock()
		conn.unwritten = 0
		conn.mu.Unlock()
		wake(conn.changed)
		synctest.Wait()
		if read.Load() != requests {
			t.Errorf("%d requests were read once the output was free", read.Load())
		}
	})
}

func TestACanceledRequestIsLeftOutOfItsBatch(t *testing.T) {
	var out bytes.Buffer
	conn := newTransport(strings.NewReader(`[{"jsonrpc":"2.0","id":1,"method":"ping"}, {"jsonrpc":"2.0","id":2,"method":"ping"},`+
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}]`), &out, nil, nil) //nolint:misspell // MCP's spelling
	var ids []jsonrpc.ID
	for range 3 {
		message, _ := conn.Read(t.Context())
		ids = append(ids, message.(*jsonrpc.Request).ID)
	}
	for _, id := range ids[:2] {
		_ = conn.Write(t.Context(), &jsonrpc.Response{ID: id, Result: json.RawMessage("{}")})
	}
	if want := `[{"jsonrpc":"2.0","id":1,"result":{}}]` + "\n"; out.String() != want {
		t.Errorf("got %s", &out)
	}
}

func TestALongBatchIsRefused(t *testing.T) {
	var out bytes.Buffer
	conn := newTransport(strings.NewReader("["+strings.Repeat(`{"jsonrpc":"2.0","method":"note"},`, maxBatch)+"7]"), &out, func() {}, func(error) {})
	if message, _ := conn.Read(t.Context()); message != nil || !strings.Contains(out.String(), "at most 100") {
		t.Errorf("got %v and %s", message, &out)
	}
}
