package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/plugin/launcher"
)

func (s *subject) describe(ctx context.Context) (err error) {
	s.description, err = s.conn.Describe(ctx)
	if err != nil {
		return err
	}
	if err := launcher.CheckDescription(s.description); err != nil {
		return err
	}
	if again, err := s.conn.Describe(ctx); err != nil {
		return fmt.Errorf("the second time, %w", err)
	} else if !proto.Equal(again, s.description) {
		return errors.New("it described itself differently the second time, but hosts keep the first answer")
	}

	var doubts []string
	if name := s.description.GetName(); name != s.name {
		doubts = append(doubts, fmt.Sprintf("it calls itself %.80q, but hosts go by its file's name and call it %q", name, s.name))
	}
	if len(s.description.GetTools()) == 0 && !s.description.GetApprover() {
		doubts = append(doubts, "it offers no tool and is no approver")
	}
	for _, tool := range s.description.GetTools() {
		if tool.GetDescription() == "" {
			doubts = append(doubts, fmt.Sprintf("its tool %q has no description to tell a model when to use it", tool.GetName()))
		}
	}
	if len(doubts) > 0 {
		return doubt(strings.Join(doubts, "; "))
	}
	return nil
}

func (s *subject) schemas(context.Context) error {
	faults := []error{checkSchema("its settings schema", s.description.GetSettingsSchema())}
	for _, tool := range s.description.GetTools() {
		faults = append(faults,
			checkSchema(fmt.Sprintf("the input schema of %q", tool.GetName()), tool.GetInputSchema()),
			checkSchema(fmt.Sprintf("the output schema of %q", tool.GetName()), tool.GetOutputSchema()))
		for _, reserved := range []string{"call_id", "error"} {
			if parseSchema(tool.GetOutputSchema()).Properties[reserved] != nil {
				faults = append(faults, fmt.Errorf("the result of %q has a field %q", tool.GetName(), reserved))
			}
		}
	}
	return errors.Join(faults...)
}

func checkSchema(what string, text []byte) error {
	if len(text) == 0 {
		return nil
	}
	var schema jsonschema.Schema
	err := json.Unmarshal(text, &schema)
	if err == nil {
		_, err = schema.Resolve(nil)
	}
	if err == nil {
		err = checkTypes(&schema)
	}
	if err != nil {
		return fmt.Errorf("%s is not valid: %w", what, err)
	}
	return nil
}

// checkTypes finds the names, such as "str", that the library lets through and clients refuse.
func checkTypes(s *jsonschema.Schema) error {
	if s == nil {
		return nil
	}
	known := []string{"array", "boolean", "integer", "null", "number", "object", "string"}
	for _, name := range append([]string{s.Type}, s.Types...) {
		if name != "" && !slices.Contains(known, name) {
			return fmt.Errorf("there is no type %.40q; the types are %s", name, strings.Join(known, ", "))
		}
	}
	for _, inner := range slices.Concat([]*jsonschema.Schema{s.Items, s.AdditionalProperties}, s.AnyOf, s.OneOf, s.AllOf,
		slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs))) {
		if err := checkTypes(inner); err != nil {
			return err
		}
	}
	return nil
}

// parseSchema takes what does not parse for a schema that says nothing.
func parseSchema(text []byte) *jsonschema.Schema {
	var schema jsonschema.Schema
	if json.Unmarshal(text, &schema) != nil {
		return &jsonschema.Schema{}
	}
	return &schema
}

// sample makes up an object with the required fields. It is likely to fit the schema, but not sure to.
func sample(s *jsonschema.Schema) []byte { return encode(sampleObject(s)) }

func sampleObject(s *jsonschema.Schema) map[string]any {
	object := map[string]any{}
	for _, name := range s.Required {
		object[name] = sampleValue(s.Properties[name])
	}
	return object
}

func sampleValue(s *jsonschema.Schema) any {
	if s == nil {
		return "sample"
	}
	switch {
	case len(s.Examples) > 0:
		return s.Examples[0]
	case len(s.Enum) > 0:
		return s.Enum[0]
	case s.Type == "object":
		return sampleObject(s)
	case s.Type == "array":
		return []any{sampleValue(s.Items)}
	case s.Type == "boolean":
		return false
	case (s.Type == "integer" || s.Type == "number") && s.Minimum != nil:
		return math.Ceil(*s.Minimum)
	case s.Type == "integer" || s.Type == "number":
		return 1
	}
	return "sample"
}

// misfit is an input that a tool must refuse.
type misfit struct {
	what  string
	input []byte
}

func misfits(s *jsonschema.Schema) []misfit {
	all := []misfit{{"text that is not JSON", []byte(`{"`)}, {"an array in place of an object", []byte(`[]`)}}
	for _, name := range s.Required {
		object := sampleObject(s)
		delete(object, name)
		all = append(all, misfit{fmt.Sprintf("an input without the required field %q", name), encode(object)})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		if property := s.Properties[name]; property != nil && property.Type != "" {
			object := sampleObject(s)
			object[name] = []any{}
			if property.Type == "array" {
				object[name] = 1
			}
			all = append(all, misfit{fmt.Sprintf("%s for the %s field %q", encode(object[name]), property.Type, name), encode(object)})
		}
	}
	return all
}

func encode(value any) []byte {
	text, _ := json.Marshal(value) // all of it came from JSON
	return text
}
