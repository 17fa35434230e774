// Package schema derives JSON Schemas from Go types, and decodes JSON against
// them with messages that a model can act on.
package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Input derives the schema of a struct that callers fill in. Null is not among
// its types: some model providers refuse unions, and Decode takes null as absent.
func Input(t reflect.Type) (*jsonschema.Schema, error) {
	return derive(t, false)
}

// Output derives the schema of a struct that a tool returns.
func Output(t reflect.Type) (*jsonschema.Schema, error) {
	return derive(t, true)
}

func derive(t reflect.Type, nullable bool) (*jsonschema.Schema, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%s is not a struct", t)
	}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{})
	if err != nil {
		return nil, err
	}
	return s, refine(s, t, nullable)
}

// refine walks a schema beside its type, to add what struct tags say.
func refine(s *jsonschema.Schema, t reflect.Type, nullable bool) error {
	if s == nil {
		return nil
	}
	if i := slices.Index(s.Types, "null"); !nullable && i >= 0 && len(s.Types) == 2 {
		s.Type, s.Types = s.Types[1-i], nil
	}
	isObject := s.Type == "object" || slices.Contains(s.Types, "object")
	if isObject && s.Properties == nil {
		s.Properties = map[string]*jsonschema.Schema{} // some clients refuse an object without
	}
	switch t.Kind() {
	case reflect.Pointer:
		return refine(s, t.Elem(), nullable)
	case reflect.Slice, reflect.Array:
		return refine(s.Items, t.Elem(), nullable)
	case reflect.Map:
		return refine(s.AdditionalProperties, t.Elem(), nullable)
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			property := s.Properties[jsonName(field)]
			if property == nil || field.Anonymous || !field.IsExported() {
				continue
			}
			if err := constrain(property, field.Tag); err != nil {
				return fmt.Errorf("field %s: %w", field.Name, err)
			}
			if err := refine(property, field.Type, nullable); err != nil {
				return err
			}
		}
	}
	return nil
}

func jsonName(field reflect.StructField) string {
	if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
		return name
	}
	return field.Name
}

func constrain(s *jsonschema.Schema, tag reflect.StructTag) error {
	if values, ok := tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(values, ",") {
			s.Enum = append(s.Enum, value)
		}
	}
	for key, bound := range map[string]**float64{"minimum": &s.Minimum, "maximum": &s.Maximum} {
		if text, ok := tag.Lookup(key); ok {
			n, err := strconv.ParseFloat(text, 64)
			if err != nil {
				return fmt.Errorf("the %s tag %q is not a number", key, text)
			}
			*bound = &n
		}
	}
	return nil
}
