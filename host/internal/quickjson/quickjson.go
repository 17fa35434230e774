// Package quickjson reads the small JSON values of every call with
// segmentio/encoding, which is several times quicker than encoding/json. That
// library puts no bound on its recursion, so long text is left to the other.
package quickjson

import (
	"encoding/json"

	fastjson "github.com/segmentio/encoding/json"
)

// maxQuick is short enough that no value can nest deeper than encoding/json allows.
const maxQuick = 16 << 10

// Unmarshal is [json.Unmarshal] into a zero value, with the same errors. Keep
// fields of type any out of T: filling one takes time by the square of its depth.
func Unmarshal[T any](text []byte, value *T) error {
	if len(text) <= maxQuick && fastjson.Unmarshal(text, value) == nil {
		return nil
	}
	*value = *new(T)
	return json.Unmarshal(text, value)
}
