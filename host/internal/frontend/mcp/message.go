package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/plaintext"
)

const (
	// maxExactInteger is where the SDK, which holds numbers as floats, starts to round them.
	maxExactInteger = 1 << 53
	// maxErrorMessage bounds the SDK's errors, some of which quote the whole request.
	maxErrorMessage = 1 << 10
)

// envelope is any JSON-RPC message. The SDK's decoder does not tell the id of a
// message that it refuses, which the error has to carry.
type envelope struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  *string         `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// decode returns the message in text, or the error to answer it with. For a
// faulty response, which gets no answer, it returns neither.
func decode(text []byte, truncated bool) (message jsonrpc.Message, errorLine []byte) {
	var e envelope
	err := json.Unmarshal(text, &e)
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	id, goodID := parseID(e.ID)
	method := ""
	if e.Method != nil {
		method = *e.Method
	}
	switch {
	case truncated && (err != nil || method != "tools/call"):
		return nil, encodeError(echoID(e.ID), jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is too large: the limit is %d MiB", maxMessage>>20))
	case notJSON:
		return nil, encodeError(nil, jsonrpc.CodeParseError, fmt.Sprintf("the line is not JSON (%v); send each message on one line", err))
	case e.Method == nil && (e.Result != nil || e.Error != nil):
		response, _ := jsonrpc.DecodeMessage(text)
		return response, nil
	case err != nil || !goodID || e.Version != "2.0" || method == "":
		return nil, encodeError(echoID(e.ID), jsonrpc.CodeInvalidRequest,
			`a request is an object with "jsonrpc": "2.0", a "method", and a string or an integer below 2^53 as its "id"`)
	}
	return &jsonrpc.Request{ID: id, Method: method, Params: e.Params}, nil
}

// parseID accepts no id, or one that the SDK will send back unchanged.
func parseID(text json.RawMessage) (id jsonrpc.ID, ok bool) {
	if text == nil {
		return id, true
	}
	var value any
	if number, err := strconv.ParseFloat(string(text), 64); err == nil {
		if number != math.Trunc(number) || math.Abs(number) >= maxExactInteger {
			return id, false
		}
		value = number
	} else if json.Unmarshal(text, &value) != nil {
		return id, false
	}
	id, err := jsonrpc.MakeID(value)
	return id, err == nil && id.IsValid()
}

// echoID returns an id as it was sent if it is a string or a number, and else nil.
func echoID(text json.RawMessage) any {
	if len(text) > 0 && strings.IndexByte(`"-0123456789`, text[0]) >= 0 && utf8.Valid(text) {
		return text
	}
	return nil
}

// encodeResponse returns the line for a response, which has the content of
// result if that is not nil.
func encodeResponse(response *jsonrpc.Response, result *gate.Result) []byte {
	if response.Error == nil {
		id, _ := json.Marshal(response.ID.Raw()) // a string or a number
		var line bytes.Buffer
		fmt.Fprintf(&line, `{"jsonrpc":"2.0","id":%s,"result":`, id)
		if result != nil {
			fillResult(&line, response.Result, result)
		} else {
			line.Write(response.Result)
		}
		line.WriteByte('}')
		return line.Bytes()
	}
	// The SDK gives no code for a request that comes before initialize.
	failure := jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest}
	if coded, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		failure = *coded
	}
	failure.Message = plaintext.Clip(response.Error.Error(), maxErrorMessage)
	return encodeFailure(response.ID.Raw(), failure)
}

func encodeError(id any, code int64, message string) []byte {
	return encodeFailure(id, jsonrpc.Error{Code: code, Message: message})
}

func encodeFailure(id any, failure jsonrpc.Error) []byte {
	line, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": failure}) // an id is nil, a string or a number
	return line
}
