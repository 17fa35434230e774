package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
)

// Plugin is a `plugin` block, or a standard plugin that has none.
type Plugin struct {
	Name string
	// Directory is empty for a standard plugin, and may be for an attached one.
	Directory string
	// Standard is set if the binary is the one beside errand. A block with a
	// standard name and a directory takes that plugin's place, and is not Standard.
	Standard bool
	Enabled  bool
	// Settings is a JSON object, or nil if the block has none.
	Settings json.RawMessage
	// SHA256 pins the plugin's files, in lower-case hex.
	SHA256 string
	// Attach is the address of a plugin that is already running under a debugger.
	Attach string

	// Range is zero for a plugin with no block. SettingsRange falls back to it.
	Range, SettingsRange hcl.Range
	// SettingRanges has the place of each top-level key of Settings.
	SettingRanges map[string]hcl.Range
}

func decodePlugins(blocks []*hclblock.Block) []Plugin {
	var plugins []Plugin
	for _, block := range blocks {
		plugins = append(plugins, decodePlugin(block))
	}
	for _, name := range StandardPlugins() {
		if !slices.ContainsFunc(plugins, func(p Plugin) bool { return p.Name == name }) {
			plugins = append(plugins, Plugin{Name: name, Standard: true, Enabled: true})
		}
	}
	return plugins
}

func decodePlugin(b *hclblock.Block) Plugin {
	plugin := Plugin{
		Name:          b.Name,
		Directory:     b.AbsPath("directory"),
		Enabled:       b.Bool("enabled", true),
		Range:         b.Range,
		SettingsRange: b.RangeOf("settings"),
	}
	plugin.Standard = plugin.Directory == "" && slices.Contains(StandardPlugins(), plugin.Name)
	plugin.Settings, plugin.SettingRanges = b.JSON("settings")
	if attach, ok := b.Text("attach"); ok {
		plugin.Attach = attach.Value
	}
	if pin, ok := b.Text("sha256"); ok {
		plugin.SHA256 = strings.ToLower(pin.Value)
		if sum, err := hex.DecodeString(pin.Value); err != nil || len(sum) != sha256.Size {
			b.Errorf(pin.Range, "Invalid sha256", "A pin is 64 hexadecimal digits. `errand plugin install` writes it.")
		} else if plugin.Directory == "" {
			b.Errorf(pin.Range, "Nothing to pin", "A pin covers the files in a plugin's directory, and this block names none.")
		}
	}

	switch {
	case !ValidPluginName(plugin.Name):
		b.Errorf(b.NameRange, "Invalid plugin name",
			"The name is the NAME of errand-plugin-NAME: up to %d letters, digits, dots, hyphens and underscores, the first a letter or a digit.",
			maxNameLength)
	case !plugin.Standard && plugin.Attach == "" && !b.Has("directory"):
		b.Errorf(b.Range, "Plugin has no directory",
			"%q is not a standard plugin, so it needs a directory that holds errand-plugin-%[1]s or a bin/ folder.%s",
			plugin.Name, DidYouMean(plugin.Name, StandardPlugins()))
	}
	return plugin
}

func (p Plugin) json() object {
	return object{
		"name":      p.Name,
		"standard":  p.Standard,
		"enabled":   p.Enabled,
		"settings":  p.Settings,
		"directory": orNull(p.Directory),
		"sha256":    orNull(p.SHA256),
		"attach":    orNull(p.Attach),
	}
}

// ValidPluginName keeps a name safe to use as part of a file's name.
func ValidPluginName(name string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= maxNameLength &&
		strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, alphanumeric+".-_") == ""
}
