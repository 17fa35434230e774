package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fastjson "github.com/segmentio/encoding/json"
)

// firstRoundTripVersion is the revision of MCP from which there is no handshake
// and a server sends no requests: each call says what its client can do, and a
// question is returned for the client to call again with the answer.
const firstRoundTripVersion = "2026-07-28"

// callParams are those of tools/call. No field is of type any, which the decoder
// fills in time that grows with the square of its depth.
type callParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Meta      struct {
		ProgressToken json.RawMessage `json:"progressToken"`
		// For an older revision, these two are filled in from the handshake.
		Version      string        `json:"io.modelcontextprotocol/protocolVersion"`
		Capabilities *capabilities `json:"io.modelcontextprotocol/clientCapabilities"`
	} `json:"_meta"`
	InputResponses mcp.InputResponseMap `json:"inputResponses"`
	RequestState   string               `json:"requestState"`
}

// capabilities are those of a client that bear on a call.
type capabilities struct {
	Elicitation *mcp.ElicitationCapabilities `json:"elicitation"`
}

// readParams returns the parameters of a call, or the protocol's reason to refuse it.
func (s *server) readParams(req *jsonrpc.Request) (*callParams, *jsonrpc.Error) {
	const shape = `tools/call takes "params" of the form {"name": "TOOL", "arguments": {...}}, with "_meta" as MCP defines it`
	if len(req.Params) == 0 || string(req.Params) == "null" {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: shape}
	}
	// Unlike encoding/json, this can tell "name" from "Name", as the client does.
	// The depth of the text was bounded when its line was decoded.
	p := new(callParams)
	if _, err := fastjson.Parse(req.Params, p, fastjson.DontCopyRawMessage|fastjson.DontMatchCaseInsensitiveStructFields); err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: shape}
	}

	switch meta := &p.Meta; {
	case !p.inRounds():
		handshake := s.client.InitializeParams()
		if handshake == nil {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the session is not initialized: send initialize before tools/call"}
		}
		if meta.Version = cmp.Or(meta.Version, handshake.ProtocolVersion); meta.Capabilities == nil && handshake.Capabilities != nil {
			meta.Capabilities = &capabilities{Elicitation: handshake.Capabilities.Elicitation}
		}
	case meta.Capabilities == nil:
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("the field %q is missing from _meta", mcp.MetaKeyClientCapabilities)}
	case !slices.Contains(mcp.SupportedProtocolVersions(), meta.Version):
		data, _ := json.Marshal(mcp.UnsupportedProtocolVersionData{Supported: mcp.SupportedProtocolVersions(), Requested: meta.Version}) // only strings
		return nil, &jsonrpc.Error{Code: mcp.CodeUnsupportedProtocolVersion, Message: "unsupported protocol version", Data: data}
	}
	return p, nil
}

func (p *callParams) inRounds() bool { return p.Meta.Version >= firstRoundTripVersion }

func (p *callParams) showsForms() bool {
	if p.Meta.Capabilities == nil || p.Meta.Capabilities.Elicitation == nil {
		return false
	}
	modes := p.Meta.Capabilities.Elicitation
	return modes.Form != nil || modes.URL == nil
}
