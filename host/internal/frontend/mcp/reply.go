package mcp

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"

	"github.com/errand/errand/host/internal/gate"
)

// reply encodes the answer to one call. A result's JSON has been checked, and
// is copied in without another look.
type reply struct {
	id jsonrpc.ID
	// from is set for the revisions in which a result names its server and its type.
	from *mcp.Implementation
}

func (r reply) withResult(result gate.Result) []byte {
	line := r.begin("complete", len(result.JSON)+len(result.Text)+len(result.Text)/8)
	line = append(line, `"content":[{"type":"text","text":`...)
	line = append(fastjson.AppendEscape(line, result.Text, 0), '}')
	for _, image := range result.Images {
		line = appendJSON(append(line, ','), &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
	}
	line = append(append(line, `],"structuredContent":`...), result.JSON...)
	if result.Err != nil {
		line = append(line, `,"isError":true`...)
	}
	return append(line, "}}"...)
}

func (r reply) withQuestions(questions mcp.InputRequestMap, state string) []byte {
	line := appendJSON(append(r.begin("input_required", 0), `"inputRequests":`...), questions)
	line = appendJSON(append(line, `,"requestState":`...), state)
	return append(line, "}}"...)
}

// begin returns the line up to the result's own fields, with room for size bytes of them.
func (r reply) begin(resultType string, size int) []byte {
	line := append(make([]byte, 0, size+256), `{"jsonrpc":"2.0","id":`...)
	line, _ = fastjson.Append(line, r.id.Raw(), 0) // a string or a number
	line = append(line, `,"result":{`...)
	if r.from != nil {
		line = appendJSON(append(line, `"_meta":`...), mcp.Meta{mcp.MetaKeyServerInfo: r.from})
		line = append(line, `,"resultType":"`+resultType+`",`...)
	}
	return line
}

func appendJSON(line []byte, value any) []byte {
	encoded, _ := json.Marshal(value) // plain data always encodes
	return append(line, encoded...)
}
