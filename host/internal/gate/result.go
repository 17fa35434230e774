package gate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plainjson"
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
		result.Text = c.resultText(reply.Text, fields, c.shownIDs(fields, ""))
	}
	return result
}

func (c *call) failure(cause error, fields []Field) Result {
	err := *sdk.AsError(cause)
	err.Message = c.maskClipped(err.Message)
	result := Result{CallID: c.CallID, Err: &err}

	if err.Code == sdk.CodeApprovalRequired {
		result.Pending = c.outcome.Queued
	}
	result.JSON = c.resultJSON(encode(map[string]any{"error": err}), fields)
	result.Text = c.resultText(fmt.Sprintf("%s: %s", err.Code, err.Message), fields, c.shownIDs(fields, err.RequestID))
	return result
}

// resultJSON puts the call's id and the fields at the start of a JSON object,
// where a client that keeps only the start of a result still shows them. They
// are spliced in, which spares decoding and encoding a large result.
func (c *call) resultJSON(object json.RawMessage, fields []Field) json.RawMessage {
	members := bytes.TrimSpace(object[1 : len(object)-1])
	var added []byte
	for _, field := range fields {
		added = fmt.Appendf(added, ",%s:%s", encode(field.Name), encode(field.Value))
	}
	id := fmt.Appendf(nil, `"call_id":%q`, c.CallID)
	if len(members) == 0 {
		return c.secrets.MaskJSON(slices.Concat([]byte("{"), id, added, []byte("}")))
	}
	clashes := bytes.Contains(members, []byte(`"call_id"`)) ||
		slices.ContainsFunc(fields, func(f Field) bool { return bytes.Contains(members, encode(f.Name)) })
	if clashes {
		// Of two members with one name the last counts, and that must be the host's.
		return c.secrets.MaskJSON(slices.Concat([]byte("{"), members, []byte(","), id, added, []byte("}")))
	}
	return c.secrets.MaskJSON(slices.Concat([]byte("{"), id, added, []byte(","), members, []byte("}")))
}

// shownIDs returns the line of ids for the text. A model that reads only text is
// spared the call's id unless it has a use for it, which is to undo the call.
// A tool that cuts its output gives the id in its own advice.
func (c *call) shownIDs(fields []Field, requestID string) string {
	var ids []string
	if requestID != "" {
		ids = append(ids, "request_id: "+requestID)
	}
	changedFiles := slices.ContainsFunc(fields, func(f Field) bool { return f.Name == "changed_files" })
	if !c.Format.TextOnly || changedFiles {
		ids = append(ids, "call_id: "+c.CallID)
	}
	if len(ids) == 0 {
		return ""
	}
	return "[" + strings.Join(ids, ", ") + "]"
}

// resultText adds a line for each field, and the ids. For a model that reads
// only text they come first, since its client may cut off the end.
func (c *call) resultText(text string, fields []Field, ids string) string {
	var lines []string
	for _, field := range fields {
		if field.Text != "" {
			lines = append(lines, field.Text)
		}
	}
	if ids != "" {
		lines = append(lines, ids)
	}
	text = strings.TrimSuffix(text, "\n")
	if c.Format.TextOnly {
		lines = append(lines, text)
	} else {
		lines = slices.Insert(lines, 0, text)
	}
	return c.secrets.Mask(strings.Join(lines, "\n"))
}

// encode is for plain data, which always encodes.
func encode(value any) []byte {
	encoded, _ := plainjson.Marshal(value)
	return encoded
}
