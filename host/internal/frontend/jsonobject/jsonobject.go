// Package jsonobject reads a JSON object as it was written, to show it to a
// person. A map would lose the order of its members, and a repeated name.
package jsonobject

import (
	"bytes"
	"encoding/json"
)

// Member is a name and its value.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Members returns an object's members in order, as far as they are valid.
func Members(value json.RawMessage) (members []Member, isObject bool) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		var m Member
		token, _ := decoder.Token() // Decode then fails too
		m.Name, _ = token.(string)
		if decoder.Decode(&m.Value) != nil {
			break
		}
		members = append(members, m)
	}
	return members, true
}
