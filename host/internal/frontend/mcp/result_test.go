package mcp

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/sdk"
)

func FuzzAFilledResultIsWhatTheSDKWouldSend(f *testing.F) {
	for _, seed := range []string{"", "a\nb\r\x00\"\\", "<&>\u2028é😀", "\xff\xc3", `"content":[]`} {
		f.Add(seed, len(seed)%2 == 0)
	}
	f.Fuzz(func(t *testing.T, text string, failed bool) {
		result := gate.Result{Text: text, JSON: []byte(`{"n":1}`), Images: []sdk.Image{{MediaType: "image/png", Data: []byte(text)}}}
		whole := &mcp.CallToolResult{Meta: mcp.Meta{"note": text}, Content: []mcp.Content{}, IsError: failed}
		empty, _ := json.Marshal(whole)
		whole.Content = []mcp.Content{&mcp.TextContent{Text: text}, &mcp.ImageContent{MIMEType: "image/png", Data: []byte(text)}}
		whole.StructuredContent = result.JSON
		want, _ := json.Marshal(whole)
		var got bytes.Buffer
		fillResult(&got, empty, &result)
		if !bytes.Equal(got.Bytes(), want) {
			t.Errorf("got %s, want %s", &got, want)
		}
	})
}
