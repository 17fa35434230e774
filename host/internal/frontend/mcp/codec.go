package mcp

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/errand/errand/host/internal/quickjson"
)

// envelope is any JSON-RPC message. The SDK's decoder does not tell the id of a
// message that it refuses, which the error has to carry.
type envelope struct {
	Version json.RawMessage `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  json.RawMessage `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// parseID takes no id, or one that will come back as it was sent: the SDK holds
// numbers as floats, and drops their fractions.
func parseID(text json.RawMessage) (id jsonrpc.ID, ok bool) {
	if text == nil {
		return id, true
	}
	var value any
	if number, err := strconv.ParseFloat(string(text), 64); err == nil {
		if value = number; number != math.Trunc(number) || math.Abs(number) >= 1<<53 {
			return id, false
		}
	} else if json.Unmarshal(text, &value) != nil {
		return id, false
	}
	id, err := jsonrpc.MakeID(value)
	return id, err == nil && id.IsValid()
}

// echo returns an id or a token as it was sent, if it is a string or a number, and else nil.
func echo(text json.RawMessage) any {
	if len(text) > 0 && strings.IndexByte(`"-0123456789`, text[0]) >= 0 && utf8.Valid(text) {
		return text
	}
	return nil
}

// stringIn returns "" for any value but a string.
func stringIn(text json.RawMessage) (s string) {
	_ = quickjson.Unmarshal(text, &s)
	return s
}

// decode returns the message in text, or the error to answer it with, or neither.
func decode(text []byte, wasAbridged bool) (message jsonrpc.Message, complaint []byte) {
	var e envelope
	err := quickjson.Unmarshal(text, &e)
	id, goodID := parseID(e.ID)
	method := stringIn(e.Method)
	switch {
	case wasAbridged && (err != nil || method != "tools/call"):
		return nil, encodeError(echo(e.ID), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is too large: the limit is %d MiB", maxMessage>>20))
	case err != nil && !json.Valid(text):
		return nil, encodeError(nil, jsonrpc.CodeParseError, fmt.Sprintf("the line is not JSON (%v); send each message on one line", err))
	case err == nil && (e.Method == nil || string(e.Method) == "null") && (e.Result != nil || e.Error != nil):
		response, _ := jsonrpc.DecodeMessage(text) // a faulty response gets no answer
		return response, nil
	case err != nil || !goodID || stringIn(e.Version) != "2.0" || method == "":
		return nil, encodeError(echo(e.ID), jsonrpc.CodeInvalidRequest,
			`a request is an object with "jsonrpc": "2.0", a "method", and a string or an integer below 2^53 as its "id"`)
	}
	req := &jsonrpc.Request{ID: id, Method: method, Params: e.Params}
	if wasAbridged {
		req.Extra = abridged{}
	}
	return req, nil
}

func encodeError(id any, code int64, message string) []byte {
	return encodeRefusal(id, &jsonrpc.Error{Code: code, Message: message})
}

func encodeRefusal(id any, refusal *jsonrpc.Error) []byte {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": refusal}) // an id is nil, a string or a number
	return line
}
