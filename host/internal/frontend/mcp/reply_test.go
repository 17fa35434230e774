package mcp

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

func FuzzTheSDKReadsAReplyAsItWasMeant(f *testing.F) {
	for _, seed := range []string{"", "a\nb\r\x00\"\\", "<&>\u2028é😀", "\xff\xc3"} {
		f.Add(seed, len(seed)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, text string, failed bool) {
		valid := string([]rune(text))
		id, _ := jsonrpc.MakeID(valid)
		answer, result := reply{id: id}, gate.Result{Text: text, JSON: []byte(`{"n":1}`), Images: []sdk.Image{{MediaType: "image/png", Data: []byte(text)}}}
		if failed {
			answer.from, result.Err = &mcp.Implementation{Name: "errand"}, &sdk.Error{}
		}
		line := answer.withResult(result)
		message, err := jsonrpc.DecodeMessage(line)
		if err != nil || bytes.ContainsAny(line, "\r\n") {
			t.Fatalf("%q: %v", line, err)
		}
		var got mcp.CallToolResult
		response := message.(*jsonrpc.Response)
		if err := json.Unmarshal(response.Result, &got); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		if response.ID != id || got.IsError != failed || got.StructuredContent.(map[string]any)["n"] != 1.0 ||
			got.Content[0].(*mcp.TextContent).Text != valid || string(got.Content[1].(*mcp.ImageContent).Data) != text {
			t.Errorf("got %q", line)
		}
	})
}
