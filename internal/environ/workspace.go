package environ

import (
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

// WithProject adds to the operator's settings the NAME=VALUE entries and the
// patterns to unset of a workspace's project files.
func WithProject(config sdk.Environment, set, unset []string) sdk.Environment {
	values := map[string]string{}
	maps.Copy(values, config.Set)
	for _, entry := range set {
		name, value, _ := strings.Cut(entry, "=")
		values[name] = value
	}
	config.Set = values
	config.Unset = slices.Concat(config.Unset, unset)
	return config
}

// WithDirenv returns env with the changes of an .envrc, each NAME=VALUE or a NAME
// to remove. It leaves alone what the operator sets or unsets, the overlay and
// the barred variables. PATH is the exception, since an .envrc adds to it.
func WithDirenv(env []string, config sdk.Environment, changes []string) []string {
	vars, overlaid := parse(env), parse(overlay)
	for _, change := range changes {
		name, value, hasValue := strings.Cut(change, "=")
		_, isSet := config.Set[name]
		switch {
		case name == "PATH":
			if search := splitPath(value); len(search) > 0 {
				vars.set(name, joinPath(search))
			}
		case isSet, matchesAny(config.Unset, key(name)), Barred(name):
		case overlaid[key(name)] != "", name != "ENV" && slices.Contains(notInherited, name):
		case hasValue:
			vars.set(name, value)
		default:
			delete(vars, key(name))
		}
	}
	return vars.list()
}
