package app

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// withoutMentions drops the sentences of a description that name any of some
// tools, so that a model is not sent to one that it lacks. The first sentence
// says what the tool does, and stays.
func withoutMentions(description string, tools []string) string {
	sentences := strings.SplitAfter(description, ". ")
	rest := slices.DeleteFunc(sentences[1:], func(sentence string) bool {
		return slices.ContainsFunc(strings.FieldsFunc(sentence, endsName), func(word string) bool {
			// A name such as "search" is also a plain word.
			return strings.Contains(word, "_") && slices.Contains(tools, word)
		})
	})
	return strings.TrimSpace(sentences[0] + strings.Join(rest, ""))
}

func endsName(r rune) bool {
	inName := r == '_' || r == '-' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !inName
}

// withProperties gives `properties` to each object in a JSON Schema that has
// none, since some clients refuse all of a server's tools for that.
func withProperties(schema json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()
	var parsed any
	if decoder.Decode(&parsed) != nil || !addProperties(parsed) {
		return schema
	}
	encoded, _ := json.Marshal(parsed) // it came from JSON
	return encoded
}

// addProperties works on a schema or a list of them, and reports whether it added any.
func addProperties(node any) (added bool) {
	if list, isList := node.([]any); isList {
		for _, item := range list {
			added = addProperties(item) || added
		}
		return added
	}
	schema, _ := node.(map[string]any)
	for keyword, value := range schema {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named, _ := value.(map[string]any)
			for _, inner := range named {
				added = addProperties(inner) || added
			}
		case "items", "prefixItems", "contains", "additionalProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			added = addProperties(value) || added
		}
	}
	types, _ := schema["type"].([]any)
	isObject := schema["type"] == "object" || slices.Contains(types, any("object"))
	if isObject && schema["properties"] == nil {
		schema["properties"] = map[string]any{}
		return true
	}
	return added
}
