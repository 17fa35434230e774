package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// Decode checks data against a schema from Input and stores it in target.
// Empty data is an empty object.
//
// It does not use the library's validator, whose messages quote whole values,
// which may be megabytes, and do not say which names would have been right.
func Decode(s *jsonschema.Schema, data []byte, target any) error {
	if len(data) == 0 {
		data = []byte("{}")
	}
	// encoding/json would silently turn either of these into U+FFFD.
	if !utf8.Valid(data) || hasLoneSurrogate(data) {
		return errors.New("the input holds text that is not valid Unicode; send it as UTF-8, with whole characters")
	}
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return fmt.Errorf("the input is not valid JSON: %w", err)
	}
	if value == nil {
		value = map[string]any{}
	}
	if err := check(s, value, ""); err != nil {
		return err
	}
	err := json.Unmarshal(data, target)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		// To JSON Schema 2.0 and 1e3 are integers, and some clients have only floats.
		err = json.Unmarshal(withPlainIntegers(data), target)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be %.40s; write a plain number in range", subject(mistyped.Field), mistyped.Value)
	}
	return err
}

// withPlainIntegers returns valid JSON with each whole number in plain digits,
// as far as a float holds it exactly.
func withPlainIntegers(data []byte) []byte {
	var plain []byte
	decoder, copied := json.NewDecoder(bytes.NewReader(data)), 0
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		number, _ := token.(json.Number)
		if value, err := number.Float64(); err == nil && value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			end := int(decoder.InputOffset())
			plain = strconv.AppendInt(append(plain, data[copied:end-len(number)]...), int64(value), 10)
			copied = end
		}
	}
	return append(plain, data[copied:]...)
}

func check(s *jsonschema.Schema, value any, path string) error {
	if s == nil {
		return nil
	}
	if got := typeOf(value); s.Type != "" && got != s.Type && (got != "integer" || s.Type != "number") {
		return fmt.Errorf("%s must be %s, not %s", subject(path), withArticle(s.Type), withArticle(got))
	}
	switch value := value.(type) {
	case map[string]any:
		return checkObject(s, value, path)
	case []any:
		for i, item := range value {
			if err := check(s.Items, item, fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case string:
		if s.Enum != nil && !slices.Contains(s.Enum, any(value)) {
			return fmt.Errorf("%s must be one of %q, not %.40q", subject(path), s.Enum, value)
		}
	case float64:
		if s.Minimum != nil && value < *s.Minimum {
			return fmt.Errorf("%s must be at least %s", subject(path), strconv.FormatFloat(*s.Minimum, 'f', -1, 64))
		}
		if s.Maximum != nil && value > *s.Maximum {
			return fmt.Errorf("%s must be at most %s", subject(path), strconv.FormatFloat(*s.Maximum, 'f', -1, 64))
		}
	}
	return nil
}

func checkObject(s *jsonschema.Schema, object map[string]any, path string) error {
	if path != "" {
		path += "."
	}
	closed := s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property, known := s.Properties[name]
		if !known && closed {
			return fmt.Errorf("unknown field %.80q; %s", path+name, fieldList(s))
		}
		if !known {
			property = s.AdditionalProperties
		}
		if object[name] == nil {
			continue
		}
		if err := check(property, object[name], path+name); err != nil {
			return err
		}
	}
	for _, name := range s.Required {
		if object[name] == nil {
			return fmt.Errorf("%s is required", subject(path+name))
		}
	}
	return nil
}

func fieldList(s *jsonschema.Schema) string {
	if len(s.Properties) == 0 {
		return "there are no fields to give"
	}
	return "the fields are " + strings.Join(slices.Sorted(maps.Keys(s.Properties)), ", ")
}

func subject(path string) string {
	if path == "" {
		return "the input"
	}
	return fmt.Sprintf("the field %.80q", path)
}

func typeOf(value any) string {
	switch value := value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	}
	return "null"
}

func withArticle(typeName string) string {
	switch typeName {
	case "null":
		return typeName
	case "object", "array", "integer":
		return "an " + typeName
	}
	return "a " + typeName
}

// hasLoneSurrogate reports whether JSON text escapes half of a surrogate pair.
func hasLoneSurrogate(data []byte) bool {
	const escapeLen = len(`\u0000`)
	for {
		i := bytes.IndexByte(data, '\\')
		if i < 0 || i+2 > len(data) {
			return false
		}
		data = data[i:]
		first := escapedRune(data)
		if !utf16.IsSurrogate(first) {
			data = data[2:]
			continue
		}
		if utf16.DecodeRune(first, escapedRune(data[escapeLen:])) == utf8.RuneError {
			return true
		}
		data = data[2*escapeLen:]
	}
}

// escapedRune reads the \uXXXX at the start of data, or gives 0.
func escapedRune(data []byte) rune {
	if len(data) < 6 || data[0] != '\\' || data[1] != 'u' {
		return 0
	}
	n, _ := strconv.ParseUint(string(data[2:6]), 16, 16)
	return rune(n)
}
