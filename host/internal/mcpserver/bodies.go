package mcpserver

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

// bodies carries results past the SDK, which would scan each three times over
// while encoding it: for a file read, more work than the read. The SDK gets a
// stand-in to wrap as the protocol's revision requires, and the transport swaps
// the result back in.
type bodies struct {
	byKey sync.Map // to gate.Result
}

// standInPrefix is how the SDK encodes a stand-in, up to its key.
const standInPrefix = `"content":[],"structuredContent":"`

func (b *bodies) standIn(result gate.Result) *mcp.CallToolResult {
	key := rand.Text()
	b.byKey.Store(key, result)
	return &mcp.CallToolResult{Content: []mcp.Content{}, StructuredContent: key, IsError: result.Err != nil}
}

// write writes an encoded result to out, with the body in place of its
// stand-in if it has one.
func (b *bodies) write(out *bytes.Buffer, encoded []byte) error {
	before, rest, _ := bytes.Cut(encoded, []byte(standInPrefix))
	key, after, _ := bytes.Cut(rest, []byte(`"`))
	found, ok := b.byKey.LoadAndDelete(string(key))
	if !ok {
		out.Write(encoded)
		return nil
	}
	result := found.(gate.Result)
	out.Grow(len(encoded) + 2*len(result.JSON) + 256)
	out.Write(before)
	out.WriteString(`"structuredContent":`)
	out.Write(result.JSON)
	out.WriteString(`,"content":`)

	content := []any{textContent{Type: "text", Text: result.Text}}
	for _, image := range result.Images {
		content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	out.Truncate(out.Len() - len("\n"))
	out.Write(after)
	return nil
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}
