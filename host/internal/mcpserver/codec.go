package mcpserver

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// envelope is any JSON-RPC message. The SDK's decoder does not tell the id of a
// message that it refuses, which the error has to carry.
type envelope struct {
	Version any             `json:"jsonrpc"`
	ID      any             `json:"id"`
	Method  any             `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// decode returns the message in text, or the error to answer it with, or neither.
func decode(text []byte, wasAbridged bool) (message jsonrpc.Message, complaint []byte) {
	var e envelope
	err := json.Unmarshal(text, &e)
	id, badID := jsonrpc.MakeID(e.ID)
	method, _ := e.Method.(string)
	switch {
	case wasAbridged && (err != nil || method != "tools/call"):
		return nil, encodeError(id.Raw(), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is too large: the limit is %d MiB", maxMessage>>20))
	case err != nil && !json.Valid(text):
		return nil, encodeError(nil, jsonrpc.CodeParseError, fmt.Sprintf("the line is not JSON (%v); send each message on one line", err))
	case err == nil && e.Method == nil && (e.Result != nil || e.Error != nil):
		response, _ := jsonrpc.DecodeMessage(text) // a faulty response gets no answer
		return response, nil
	case err != nil || badID != nil || e.Version != "2.0" || method == "":
		return nil, encodeError(id.Raw(), jsonrpc.CodeInvalidRequest,
			`a request is an object with "jsonrpc": "2.0", a "method", and a string or a number as its "id"`)
	}
	req := &jsonrpc.Request{ID: id, Method: method, Params: e.Params}
	if wasAbridged {
		req.Extra = abridged
	}
	return req, nil
}

func encode(message jsonrpc.Message, bodies *bodies) ([]byte, error) {
	response, ok := message.(*jsonrpc.Response)
	if !ok || response.Error != nil || len(response.Result) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	id, err := json.Marshal(response.ID.Raw())
	if err != nil {
		return nil, err
	}
	line := bytes.NewBuffer(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":`, id))
	err = bodies.write(line, response.Result)
	line.WriteByte('}')
	return line.Bytes(), err
}

func encodeError(id any, code int64, message string) []byte {
	line, _ := json.Marshal(map[string]any{ // an id is nil, a string or a number
		"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message},
	})
	return line
}
