package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

// Result is how a call ended, with its secrets masked. JSON and Text are each complete.
type Result struct {
	CallID string
	// JSON is an object with call_id, and either the tool's fields or error.
	JSON json.RawMessage
	// Text says the same in readable form.
	Text   string
	Images []sdk.Image
	// Err is why the call could not be carried out, or nil.
	Err *sdk.Error
	// Ran says that the call got past the gate, though it may have failed since.
	Ran bool
	// Pending is the request behind an approval_required, if it can be answered.
	Pending *sdk.ApprovalRequest
}

func (c *call) success(reply Reply, fields []Field) Result {
	result := Result{CallID: c.CallID, JSON: c.resultJSON(reply.JSON, fields), Images: reply.Images}
	if reply.Text == "" {
		result.Text = string(result.JSON)
	} else {
		result.Text = c.resultText(reply.Text, fields, "call_id: "+c.CallID)
	}
	return result
}

func (c *call) failure(cause error, fields []Field) Result {
	err := *sdk.AsError(cause)
	err.Message = c.secrets.Mask(err.Message)
	result := Result{CallID: c.CallID, Err: &err}

	ids := "call_id: " + c.CallID
	if err.Code == sdk.CodeApprovalRequired {
		result.Pending = c.outcome.Queued
		ids = "request_id: " + err.RequestID + ", " + ids
	}
	result.JSON = c.resultJSON(encode(map[string]any{"error": err}), fields)
	result.Text = c.resultText(fmt.Sprintf("%s: %s", err.Code, err.Message), fields, ids)
	return result
}

// resultJSON adds the fields and the call's id to a JSON object. They are
// spliced in, which spares decoding and encoding a large result.
func (c *call) resultJSON(object json.RawMessage, fields []Field) json.RawMessage {
	members := bytes.TrimSpace(object[1 : len(object)-1])
	var added []byte
	if len(members) > 0 {
		added = append(added, ',')
	}
	for _, field := range fields {
		added = fmt.Appendf(added, "%s:%s,", encode(field.Name), encode(field.Value))
	}
	added = fmt.Appendf(added, `"call_id":%q}`, c.CallID)
	return c.secrets.MaskJSON(slices.Concat([]byte("{"), members, added))
}

// resultText adds a line for each field, and one for the ids.
func (c *call) resultText(text string, fields []Field, ids string) string {
	lines := []string{strings.TrimSuffix(text, "\n")}
	for _, field := range fields {
		if field.Text != "" {
			lines = append(lines, field.Text)
		}
	}
	lines = append(lines, "["+ids+"]")
	return c.secrets.Mask(strings.Join(lines, "\n"))
}

// encode is for plain data, which always encodes.
func encode(value any) []byte {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes())
}
