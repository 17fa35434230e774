package mcp

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

// fillResult puts a call's content into the SDK's encoding of a result that has
// none. Given the content itself, the SDK would scan it three more times, and
// reading a file of 4 KiB would take 0.57 of a spawn of Bash in place of 0.45.
func fillResult(empty json.RawMessage, result *gate.Result) json.RawMessage {
	type text struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	content := []any{text{Type: "text", Text: result.Text}}
	for _, image := range result.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	encoded, _ := json.Marshal(content) // plain data always encodes
	before, after, _ := bytes.Cut(empty, []byte(`"content":[]`))
	return slices.Concat(before, []byte(`"content":`), encoded, []byte(`,"structuredContent":`), result.JSON, after)
}
