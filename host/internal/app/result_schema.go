package app

import (
	"encoding/json"
	"maps"

	"github.com/errand/errand/host/internal/history"
)

// resultSchema turns the schema of a tool's output into that of its results,
// which have a call_id and may be an error instead.
func resultSchema(output []byte, runsCommands, readOnly bool) json.RawMessage {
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
	schema.Properties["partial_result"] = json.RawMessage(`{"type":"string"}`)
	schema.Properties["error"] = json.RawMessage(`{"type":"object","required":["code","message"],` +
		`"properties":{"code":{"type":"string"},"message":{"type":"string"},"request_id":{"type":"string"}}}`)
	if runsCommands {
		for _, name := range []string{"blocked_hosts", "reached_hosts"} {
			schema.Properties[name] = json.RawMessage(`{"type":"array","items":{"type":"string"}}`)
		}
	}
	if !readOnly {
		maps.Copy(schema.Properties, history.Schemas)
	}
	encoded, _ := json.Marshal(schema) // made of valid JSON
	return encoded
}
