package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/errand/errand/internal/plaintext"
)

// maxFaults is how many faults an error spells out.
const maxFaults = 12

// maxQuoted is how many bytes of a name or a value an error shows.
const maxQuoted = 80

// checker walks a parsed value beside its schema.
type checker struct {
	// lenient allows what lenient.go describes.
	lenient bool
	// changed says that the value is no longer what the JSON said.
	changed bool
	faults  []string
	// unlisted counts the faults beyond maxFaults.
	unlisted int
}

func (c *checker) fault(format string, args ...any) {
	if len(c.faults) == maxFaults {
		c.unlisted++
		return
	}
	c.faults = append(c.faults, fmt.Sprintf(format, args...))
}

func (c *checker) err() error {
	if len(c.faults) == 0 {
		return nil
	}
	message := strings.Join(c.faults, "; ")
	if c.unlisted > 0 {
		message += fmt.Sprintf("; and %d more faults", c.unlisted)
	}
	return errors.New(message)
}

// check notes the faults of a value, and returns it in the form to decode.
func (c *checker) check(s *jsonschema.Schema, value any, path string) any {
	if s == nil {
		return value
	}
	if text, isString := value.(string); isString && c.lenient && path != "" {
		if meant, ok := fromString(s, text); ok {
			value, c.changed = meant, true
		}
	}
	if !hasType(s, value) {
		c.fault("%s must be %s, not %s", subject(path), withArticle(s.Type), withArticle(typeOf(value)))
		return value
	}
	switch value := value.(type) {
	case map[string]any:
		c.checkObject(s, value, path)
	case []any:
		for i, item := range value {
			value[i] = c.check(s.Items, item, fmt.Sprintf("%s[%d]", path, i))
		}
	case string:
		if s.Enum != nil && !slices.Contains(s.Enum, any(value)) {
			c.fault("%s must be one of %q, not %s", subject(path), s.Enum, quote(value))
		}
	case json.Number:
		return c.checkNumber(s, value, path)
	}
	return value
}

func (c *checker) checkNumber(s *jsonschema.Schema, number json.Number, path string) json.Number {
	value, _ := number.Float64() // infinite if it is out of range
	if s.Minimum != nil && value < *s.Minimum {
		c.fault("%s must be at least %s", subject(path), strconv.FormatFloat(*s.Minimum, 'f', -1, 64))
	}
	if s.Maximum != nil && value > *s.Maximum {
		c.fault("%s must be at most %s", subject(path), strconv.FormatFloat(*s.Maximum, 'f', -1, 64))
	}
	// To JSON Schema 2.0 and 1e3 are integers, and some clients have only floats.
	if s.Type == "integer" && strings.ContainsAny(string(number), ".eE") && math.Abs(value) < 1<<53 {
		c.changed = true
		return json.Number(strconv.FormatInt(int64(value), 10))
	}
	return number
}

func (c *checker) checkObject(s *jsonschema.Schema, object map[string]any, path string) {
	if path != "" {
		path += "."
	}
	closed := s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil
	var unknown []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property, known := s.Properties[name]
		optional := known && !slices.Contains(s.Required, name)
		switch {
		case c.lenient && !known && closed && isBookkeeping(s, name),
			c.lenient && optional && standsForAbsent(property, object[name]):
			delete(object, name)
			c.changed = true
		case !known && closed:
			unknown = append(unknown, name)
		case object[name] == nil && known:
			// Of a field that is given twice, encoding/json would keep the value
			// before a null, which has not been checked.
			delete(object, name)
			c.changed = true
		case object[name] == nil:
		case known:
			object[name] = c.check(property, object[name], path+name)
		default:
			object[name] = c.check(s.AdditionalProperties, object[name], path+name)
		}
	}
	for _, name := range s.Required {
		if object[name] == nil {
			c.fault("%s is required", subject(path+name))
		}
	}
	for i, name := range unknown {
		if i < len(unknown)-1 {
			c.fault("unknown field %s", quote(path+name))
		} else {
			c.fault("unknown field %s; %s", quote(path+name), fieldList(s))
		}
	}
}

func hasType(s *jsonschema.Schema, value any) bool {
	got := typeOf(value)
	return s.Type == "" || got == s.Type || got == "integer" && s.Type == "number"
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
	return "the field " + quote(path)
}

// quote shows a part of the input. It marks a cut with an ellipsis, by which the
// host finds and masks the start of a secret.
func quote(text string) string { return strconv.Quote(plaintext.Clip(text, maxQuoted)) }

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
	case json.Number:
		number, _ := value.Float64() // infinite if it is out of range
		if number == math.Trunc(number) {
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
