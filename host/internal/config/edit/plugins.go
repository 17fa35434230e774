package edit

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/errand/errand/host/internal/config"
)

// SetPlugin adds a plugin block, or points an existing one at directory and
// keeps its other settings. An empty sha256 removes the pin.
func SetPlugin(name, directory, sha256 string) Change {
	return func(d *document) error {
		at := address{{"plugin", name}}
		if _, err := d.ensure(at); err != nil {
			return err
		}
		if err := d.setText(at, "directory", directory); err != nil {
			return err
		}
		return d.setText(at, "sha256", sha256)
	}
}

// EnablePlugin switches a plugin on or off.
func EnablePlugin(name string, enabled bool) Change {
	return func(d *document) error {
		at := address{{"plugin", name}}
		block, err := d.find(at)
		switch {
		case err != nil:
			return err
		case block == nil && !slices.Contains(config.StandardPlugins(), name):
			return fmt.Errorf("there is no plugin %q in %s: `errand plugin list` shows them", name, d.path)
		case enabled && (block == nil || block.Body.Attributes["enabled"] == nil):
			return nil
		}
		return d.set(at, "enabled", strconv.FormatBool(enabled))
	}
}
