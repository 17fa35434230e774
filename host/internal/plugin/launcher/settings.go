package launcher

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
)

// InvalidSettings is the Extra of each diagnostic of [Described.CheckSettings].
type InvalidSettings struct{ Plugin string }

// CheckSettings checks the operator's settings against the plugin's schema.
func (d Described) CheckSettings() (diags hcl.Diagnostics) {
	if !d.Enabled || d.Err != nil {
		return nil
	}
	for _, problem := range checkSettings(d.Description.GetSettingsSchema(), d.Settings) {
		place, ok := d.SettingRanges[problem.key]
		if !ok {
			place = d.SettingsRange
		}
		diags = append(diags, &hcl.Diagnostic{
			Severity: hcl.DiagError, Summary: fmt.Sprintf("Invalid settings for plugin %q", d.Name), Detail: problem.detail, Subject: &place,
			Extra: InvalidSettings{Plugin: d.Name},
		})
	}
	return diags
}

// settingProblem is a fault in one setting, or in the whole if key is empty.
type settingProblem struct{ key, detail string }

func checkSettings(schemaJSON, settingsJSON []byte) []settingProblem {
	settings := map[string]any{}
	if len(settingsJSON) > 0 {
		if err := json.Unmarshal(settingsJSON, &settings); err != nil {
			return []settingProblem{{detail: "The settings are not an object."}}
		}
	}
	maps.DeleteFunc(settings, func(_ string, value any) bool { return value == nil })
	if len(schemaJSON) == 0 {
		if len(settings) > 0 {
			return []settingProblem{{detail: "This plugin takes no settings."}}
		}
		return nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(schemaJSON, &schema); err != nil {
		return []settingProblem{{detail: fmt.Sprintf("The plugin's settings schema is faulty, which is its author's to fix: %v.", err)}}
	}
	if len(settings) == 0 && len(schema.Required) == 0 {
		return nil
	}
	err := validate(&schema, settings)
	if err == nil {
		return nil
	}
	if problems := checkEachSetting(&schema, settings); len(problems) > 0 {
		return problems
	}
	return []settingProblem{{detail: fmt.Sprintf("The settings do not fit the plugin's schema: %v.", err)}}
}

// checkEachSetting finds the settings that are wrong by themselves, since the
// validator stops at the first fault and does not say where it is.
func checkEachSetting(schema *jsonschema.Schema, settings map[string]any) (problems []settingProblem) {
	names := slices.Sorted(maps.Keys(schema.Properties))
	alone := &jsonschema.Schema{
		Properties: schema.Properties, PatternProperties: schema.PatternProperties, AdditionalProperties: schema.AdditionalProperties,
		Schema: schema.Schema, Defs: schema.Defs, Definitions: schema.Definitions,
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		err := validate(alone, map[string]any{key: settings[key]})
		switch {
		case err == nil:
		case schema.Properties[key] == nil:
			problems = append(problems, settingProblem{key, fmt.Sprintf(
				"There is no setting %q.%s The settings are: %s.", key, config.DidYouMean(key, names), strings.Join(names, ", "))})
		default:
			problems = append(problems, settingProblem{key, fmt.Sprintf("The setting %q is wrong: %v.", key, err)})
		}
	}
	for _, key := range schema.Required {
		if _, ok := settings[key]; !ok {
			problems = append(problems, settingProblem{detail: fmt.Sprintf("The setting %q is required.", key)})
		}
	}
	return problems
}

// validate returns the validator's innermost complaint, without the path
// through the schema that leads to it.
func validate(schema *jsonschema.Schema, value any) error {
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	err = resolved.Validate(value)
	for err != nil && strings.HasPrefix(err.Error(), "validating ") && errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
