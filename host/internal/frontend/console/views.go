package console

import (
	"bytes"
	"encoding/json"

	"github.com/errand/errand/host/internal/frontend/jsonobject"
	"github.com/errand/errand/host/internal/policy"
)

// effectView is a judgment in the words that the command line uses.
type effectView struct {
	Subject  string          `json:"subject"`
	Decision policy.Decision `json:"decision"`
	Rule     *policy.Rule    `json:"rule"`
	Why      string          `json:"why"`
	Reason   string          `json:"reason"`
}

func viewEffect(j policy.Judgment) effectView {
	return effectView{Subject: j.Subject(), Decision: j.Decision, Rule: j.Rule, Why: j.Why, Reason: j.Reason}
}

// field is a member of an input or a result, as text. A browser's own JSON
// parser would round large numbers and drop a repeated name.
type field struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// fields lists the members of an object in their order. Any other value is one field with no name.
func fields(value json.RawMessage) []field {
	members, isObject := jsonobject.Members(value)
	if !isObject && json.Valid(value) {
		return []field{{Text: valueText(value)}}
	}
	return each(members, func(m jsonobject.Member) field { return field{m.Name, valueText(m.Value)} })
}

func valueText(value json.RawMessage) string {
	var text string
	if value[0] == '"' && json.Unmarshal(value, &text) == nil {
		return text
	}
	// Indenting multiplies the size of a deeply nested value.
	var indented bytes.Buffer
	if len(value) > 64<<10 || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) > 1000 || json.Indent(&indented, value, "", "  ") != nil {
		return string(value)
	}
	return indented.String()
}
