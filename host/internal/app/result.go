package app

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/gate"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

func (c *call) success(reply *pluginv1.Result) gate.Result {
	output := reply.GetOutput()
	result := gate.Result{CallID: c.id, Text: reply.GetText()}
	// The id is spliced in, which spares decoding and encoding a large result.
	fields := bytes.TrimSpace(output[:len(output)-1])
	separator := ","
	if len(fields) == 1 {
		separator = ""
	}
	result.JSON = slices.Concat(fields, []byte(separator+`"call_id":"`+c.id+`"}`))
	switch {
	case result.Text == "":
		result.Text = string(result.JSON)
	case strings.HasSuffix(result.Text, "\n"):
		result.Text += "[call_id: " + c.id + "]"
	default:
		result.Text += "\n[call_id: " + c.id + "]"
	}
	for _, image := range reply.GetImages() {
		result.Images = append(result.Images, sdk.Image{MediaType: image.GetMediaType(), Data: image.GetData()})
	}
	return result
}

func (c *call) failure(cause error) gate.Result {
	err := sdk.AsError(cause)
	result := gate.Result{CallID: c.id, Err: err}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // strings always encode
		Error  *sdk.Error `json:"error"`
		CallID string     `json:"call_id"`
	}{err, c.id})
	result.JSON = bytes.TrimSpace(encoded.Bytes())
	ids := "call_id: " + c.id
	if err.Code == sdk.CodeApprovalRequired {
		result.Pending = c.outcome.Queued
		ids = "request_id: " + err.RequestID + ", " + ids
	}
	result.Text = fmt.Sprintf("%s: %s\n[%s]", err.Code, err.Message, ids)
	return result
}

// resultSchema turns the schema of a tool's output into that of its results,
// which have a call_id and may be an error instead.
func resultSchema(output []byte) json.RawMessage {
	var schema struct {
		Defs        json.RawMessage            `json:"$defs,omitempty"`
		Definitions json.RawMessage            `json:"definitions,omitempty"`
		Type        string                     `json:"type"`
		Properties  map[string]json.RawMessage `json:"properties"`
		Required    []string                   `json:"required"`
	}
	_ = json.Unmarshal(output, &schema) // checked when the plugin described itself; may be empty
	if schema.Properties == nil {
		schema.Properties = map[string]json.RawMessage{}
	}
	schema.Type, schema.Required = "object", []string{"call_id"}
	schema.Properties["call_id"] = json.RawMessage(`{"type":"string"}`)
	schema.Properties["error"] = json.RawMessage(`{"type":"object","required":["code","message"],` +
		`"properties":{"code":{"type":"string"},"message":{"type":"string"},"request_id":{"type":"string"}}}`)
	encoded, _ := json.Marshal(schema) // made of valid JSON
	return encoded
}
