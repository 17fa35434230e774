package schema

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// bookkeeping has the fields, as [fold] spells them, that clients add to calls or
// that models bring from their client's own tools. None asks for any behavior: a
// field that does, such as cwd or timeout, must be refused and not ignored.
var bookkeeping = []string{
	"description", "explanation", "instruction", "justification", "reason",
	"meta", "randomstring", "taskprogress", "toolaction", "toolcallid", "toolsummary", "tooluseid",
}

// isBookkeeping reports whether a field that an object does not have can be dropped.
func isBookkeeping(object *jsonschema.Schema, name string) bool {
	folded := fold(name)
	if !slices.Contains(bookkeeping, folded) {
		return false
	}
	for property := range object.Properties {
		if fold(property) == folded {
			return false // it is a misspelling of a field that matters here
		}
	}
	return true
}

// fold gives toolCallId and tool_call_id one spelling.
func fold(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// standsForAbsent reports whether the value of an optional field is a filler,
// from a model that must give every field. A value that the field could really
// have, such as "" for a text or 0 for a wait, is none.
func standsForAbsent(s *jsonschema.Schema, value any) bool {
	if text, isString := value.(string); isString {
		if s.Type == "string" || s.Type == "" {
			return text == "" && s.Enum != nil && !slices.Contains(s.Enum, any(""))
		}
		if text == "" || text == "null" {
			return true
		}
		if s.Type == "integer" || s.Type == "number" {
			value, _ = fromString(s, text)
		}
	}
	number, isNumber := value.(json.Number)
	if !isNumber || s.Minimum == nil || *s.Minimum <= 0 {
		return false
	}
	n, err := number.Float64()
	return err == nil && n == 0
}

// fromString returns what a string stands for in a field of another type.
func fromString(s *jsonschema.Schema, text string) (value any, ok bool) {
	switch s.Type {
	case "", "string":
		return nil, false
	case "boolean":
		text = strings.ToLower(text) // Python writes True
	case "array":
		isList := strings.HasPrefix(strings.TrimSpace(text), "[")
		if !isList && text != "" && s.Items != nil && s.Items.Type == "string" {
			return []any{text}, true
		}
	}
	value, err := parse([]byte(text))
	return value, err == nil && hasType(s, value)
}
