package policy

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// canonical returns one spelling for inputs that differ only in spacing,
// escapes or the order of keys, which a model does not keep between calls.
// Inputs that any JSON parser could read differently keep different spellings.
func canonical(input []byte) string {
	// Checking first also bounds the depth of the recursion.
	if !json.Valid(input) {
		return "raw " + string(input)
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	text, err := canonicalValue(decoder)
	// Go reads every invalid byte and lone surrogate as the same character.
	if err != nil || strings.ContainsRune(text, utf8.RuneError) {
		return "raw " + string(input)
	}
	return text
}

func canonicalValue(decoder *json.Decoder) (string, error) {
	token, err := decoder.Token()
	if err != nil {
		return "", err
	}
	if text, ok := token.(string); ok {
		return "s" + strconv.Itoa(len(text)) + ":" + text, nil
	}
	open, nested := token.(json.Delim)
	if !nested {
		return fmt.Sprint(token, ","), nil
	}

	type member struct{ key, value string }
	var members []member
	for decoder.More() {
		var m member
		if open == '{' {
			m.key, err = canonicalValue(decoder)
			if err != nil {
				return "", err
			}
		}
		m.value, err = canonicalValue(decoder)
		if err != nil {
			return "", err
		}
		members = append(members, m)
	}
	// A stable sort keeps the order of an array, and of keys that are repeated
	// or differ only in case.
	slices.SortStableFunc(members, func(a, b member) int { return strings.Compare(strings.ToUpper(a.key), strings.ToUpper(b.key)) })
	var b strings.Builder
	b.WriteRune(rune(open))
	for _, m := range members {
		b.WriteString(m.key)
		b.WriteString(m.value)
	}
	b.WriteByte(')')
	_, err = decoder.Token()
	return b.String(), err
}
