// Package plainjson encodes JSON that people and models will read.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is like [json.Marshal], but does not escape <, > and &.
func Marshal(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(encoded.Bytes(), []byte("\n")), err
}
