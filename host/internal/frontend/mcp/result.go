package mcp

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

// fillResult writes the SDK's encoding of an empty result, with a call's content
// put in. Given the content itself, the SDK would scan it three more times. A
// read_file of 4 KiB would then take 0.57 times as long as starting Bash does,
// and not 0.45.
func fillResult(line *bytes.Buffer, empty json.RawMessage, result *gate.Result) {
	type text struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	content := []any{text{Type: "text", Text: result.Text}}
	for _, image := range result.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	// Escapes make the text a little longer.
	line.Grow(len(empty) + len(result.JSON) + len(result.Text)*9/8 + 256)
	before, after, _ := bytes.Cut(empty, []byte(`"content":[]`))
	line.Write(before)
	line.WriteString(`"content":`)
	_ = json.NewEncoder(line).Encode(content) // plain data always encodes
	line.Truncate(line.Len() - len("\n"))
	if result.JSON != nil {
		line.WriteString(`,"structuredContent":`)
		line.Write(result.JSON)
	}
	line.Write(after)
}
