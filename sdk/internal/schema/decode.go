package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// Decode checks data against a schema from Input and stores it in target.
// Empty data is an empty object. The error names every fault.
//
// It does not use the library's validator, whose messages quote whole values,
// which may be megabytes, and do not say which names would have been right.
func Decode(s *jsonschema.Schema, data []byte, target any) error {
	return decode(&checker{}, s, data, target)
}

// DecodeArguments is like [Decode], but also takes what models and their clients
// send in place of the right thing, where that has only one meaning.
func DecodeArguments(s *jsonschema.Schema, data []byte, target any) error {
	return decode(&checker{lenient: true}, s, data, target)
}

func decode(c *checker, s *jsonschema.Schema, data []byte, target any) error {
	if len(data) == 0 {
		data = []byte("{}")
	}
	value, err := parse(data)
	if err != nil {
		return err
	}
	if value == nil {
		value = map[string]any{}
	}
	value = c.check(s, value, "")
	if err := c.err(); err != nil {
		return err
	}
	if c.changed {
		data, _ = json.Marshal(value) // it came from JSON
	}
	err = json.Unmarshal(data, target)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be %.40s; write a plain number in range", subject(mistyped.Field), mistyped.Value)
	}
	return err
}

// parse decodes one JSON value, and keeps the digits of its numbers.
func parse(data []byte) (any, error) {
	// encoding/json would silently turn either of these into U+FFFD.
	if !utf8.Valid(data) || hasLoneSurrogate(data) {
		return nil, errors.New("the input holds text that is not valid Unicode; send it as UTF-8, with whole characters")
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil {
		return nil, fmt.Errorf("the input is not valid JSON: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("the input is not valid JSON: more follows its first value")
	}
	return value, nil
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
